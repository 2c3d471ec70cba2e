/* An account's API keys. A key is shown once, and only its hash is stored. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "api/page.h"
#include "api/rules/token.h"
#include "api/store/audit.h"

#define COLUMNS \
    "id, hint, description, hookfleet.unix_ms(created_at), hookfleet.unix_ms(revoked_at)"

static void show(json_object *item, const PGresult *rows, int row)
{
    json_set_text(item, "id", db_get_text(rows, row, 0));
    json_set_text(item, "hint", db_get_text(rows, row, 1));
    json_set_text(item, "description", db_get_text(rows, row, 2));
    json_set_time(item, "createdAt", db_get_int(rows, row, 3));
    json_set_time(item, "revokedAt", db_get_int(rows, row, 4));
}

PGresult *keys_issue(struct call *call, const char *account, const char *description,
                     GError **error)
{
    struct uuid id = uuid_random(clock_now());
    g_autofree char *token = token_generate(TOKEN_KEY_PREFIX);
    struct digest hash = digest_of(span_of_text(token));
    json_set_text(call->answer, "apiKey", token);
    return db_query(call->db, error,
                    "INSERT INTO hookfleet.api_keys (id, account_id, hash, hint, description)"
                    " VALUES ($1, $2, $3, $4, $5) RETURNING " COLUMNS,
                    db_uuid(&id), db_text(account), db_binary(span_of(&hash, sizeof hash)),
                    db_text(token_hint(token)), db_text(description));
}

bool keys_create(struct call *call, GError **error)
{
    const char *description = NULL;
    if (!auth_check_account(call, call->ids[0], error) ||
        !input_allow(call->body, (const char *[]){"description", NULL}, error) ||
        !input_text(call->body, "description", DESCRIPTION_MAX_CHARACTERS, &description, error))
        return false;
    g_autoptr(PGresult) key = keys_issue(call, call->ids[0], description, error);
    if (!key)
        return false;
    show(call->answer, key, 0);
    g_autoptr(json_object) changes =
        differences_of_new(call->answer, (const char *[]){"hint", "description", NULL});
    return audit_add(call,
                     &(struct audit_entry){"key.create", call->ids[0],
                                           .subject = db_get_text(key, 0, 0), .changes = changes},
                     error);
}

bool keys_list(struct call *call, GError **error)
{
    struct page page;
    if (!auth_check_account(call, call->ids[0], error) || !page_read(call, &page, error))
        return false;
    g_autoptr(PGresult) rows =
        db_query(call->db, error,
                 "SELECT " COLUMNS " FROM hookfleet.api_keys"
                 " WHERE account_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
                 db_text(call->ids[0]), db_uuid(&page.before), db_int(page.limit + 1));
    return rows && page_answer_rows(call, rows, page.limit, show);
}

bool keys_revoke(struct call *call, GError **error)
{
    struct uuid id;
    if (!auth_check_account(call, call->ids[0], error))
        return false;
    g_autoptr(PGresult) key =
        db_query(call->db, error,
                 "UPDATE hookfleet.api_keys SET revoked_at = coalesce(revoked_at, now())"
                 " WHERE account_id = $1 AND id = $2 RETURNING id, revoked_at = now()",
                 db_text(call->ids[0]), db_uuid(uuid_parse(call->ids[1], &id) ? &id : NULL));
    if (PQntuples(key) == 0)
        return key && refuse(error, 404, "the account has no such key");
    return !db_get_bool(key, 0, 1) ||
           audit_add(
               call,
               &(struct audit_entry){"key.revoke", call->ids[0], .subject = db_get_text(key, 0, 0)},
               error);
}
