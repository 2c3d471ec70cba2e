#include "api/idempotency.h"

#include "api/audited_route.h"
#include "api/rules/token.h"
#include "common/crypto/vault.h"
#include "common/json/document.h"

/* What is stored is the request's digest and then the answer's text, sealed together: both can give
 * a secret away. */
struct claim {
    const char *scope;
    const char *key;
    struct span owner;
    struct digest request;
};

static bool is_post(const struct call *call)
{
    return strcmp(call->route->method, "POST") == 0;
}

static struct digest digest_request(const struct call *call)
{
    struct span body = http_request_body(call->request);
    g_autoptr(GString) whole = g_string_new(is_post(call) ? "" : call->route->method);
    g_string_append(whole, http_request_path(call->request));
    g_string_append_c(whole, '\n');
    g_string_append_len(whole, body.data, (gssize)body.size);
    return digest_of(span_of(whole->str, whole->len));
}

static bool store(struct call *call, const struct claim *claim, GError **error)
{
    g_autoptr(GString) plain =
        g_string_new_len((const char *)&claim->request, sizeof claim->request);
    g_string_append(plain, json_text(call->answer));
    g_autoptr(GBytes) sealed =
        vault_seal(call->service->settings->vault, claim->owner, span_of(plain->str, plain->len));
    return db_execute(call->db, error,
                      "UPDATE hookfleet.idempotent_answers SET answer = $3, account_id = $4"
                      " WHERE scope = $1 AND key = $2",
                      db_text(claim->scope), db_text(claim->key), db_binary(span_of_bytes(sealed)),
                      db_text(call->audited_account));
}

static bool replay(struct call *call, const struct claim *claim, GBytes *sealed, GError **error)
{
    g_autoptr(GBytes) plain =
        vault_open(call->service->settings->vault, claim->owner, span_of_bytes(sealed), NULL);
    struct span stored = span_of_bytes(plain);
    const size_t head = sizeof claim->request;
    if (stored.size < head)
        return refuse(error, 422,
                      "this Idempotency-Key was used, and its answer is no longer kept");
    if (memcmp(stored.data, &claim->request, head) != 0)
        return refuse(error, 422, "this Idempotency-Key was used for a different request");

    g_autofree char *text = g_strndup(stored.data + head, stored.size - head);
    json_object_put(call->answer);
    call->answer = json_document_of(text);
    http_add_header(call->request, "Idempotent-Replayed", "true");
    return true;
}

bool idempotency_handle(struct call *call, GError **error)
{
    const char *key = NULL;
    if ((is_post(call) || call->route->takes_idempotency_key) &&
        !call_idempotency_key(call, &key, error))
        return false;
    if (!key)
        return audited_route_run(call, error);

    const char *scope = call->caller.account ? call->caller.account : "";
    g_autofree char *owner = g_strjoin("\n", "answer", scope, key, NULL);
    struct claim claim = {scope, key, span_of_text(owner), digest_request(call)};
    g_autoptr(PGresult) row =
        db_query(call->db, error,
                 "INSERT INTO hookfleet.idempotent_answers (scope, key, expires_at)"
                 " VALUES ($1, $2, now() + interval '24 hours')"
                 " ON CONFLICT (scope, key) DO UPDATE SET key = excluded.key RETURNING answer",
                 db_text(scope), db_text(key));
    if (!row)
        return false;
    g_autoptr(GBytes) sealed = db_get_bytes(row, 0, 0);
    if (sealed)
        return replay(call, &claim, sealed, error);
    return audited_route_run(call, error) && store(call, &claim, error);
}
