/* /v1/tokens: the operator's tokens, each with some of the admin's rights. A token is shown once,
 * and only its hash is stored. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/rules/token.h"
#include "api/store/audit.h"

#define COLUMNS \
    "id, name, hint, array_to_string(scopes, ','), hookfleet.unix_ms(created_at)," \
    " hookfleet.unix_ms(revoked_at)"

enum {
    ID,
    NAME,
    HINT,
    SCOPES,
    CREATED_AT,
    REVOKED_AT
};

static void show(json_object *item, const PGresult *rows, int row)
{
    json_set_text(item, "id", db_get_text(rows, row, ID));
    json_set_text(item, "name", db_get_text(rows, row, NAME));
    json_set_text(item, "hint", db_get_text(rows, row, HINT));
    scopes_show(scopes_parse(db_get_text(rows, row, SCOPES)), item);
    json_set_time(item, "createdAt", db_get_int(rows, row, CREATED_AT));
    json_set_time(item, "revokedAt", db_get_int(rows, row, REVOKED_AT));
}

bool tokens_create(struct call *call, GError **error)
{
    const char *name = "";
    unsigned scopes = 0;
    if (!input_allow(call->body, (const char *[]){"name", "scopes", NULL}, error) ||
        !input_text(call->body, "name", ACTOR_MAX_CHARACTERS, &name, error))
        return false;
    if (!*name)
        return refuse_field(error, "name", "is required, to stand for it in the audit trail");
    if (!scopes_read(call->body, &scopes, error))
        return false;

    struct uuid id = uuid_random(clock_now());
    g_autofree char *token = token_generate(TOKEN_SCOPED_PREFIX);
    g_autofree char *names = scopes_format(scopes);
    struct digest hash = digest_of(span_of_text(token));
    g_autoptr(PGresult) row =
        db_query(call->db, error,
                 "INSERT INTO hookfleet.tokens (id, hash, hint, name, scopes)"
                 " VALUES ($1, $2, $3, $4, string_to_array($5, ',')) RETURNING " COLUMNS,
                 db_uuid(&id), db_binary(span_of(&hash, sizeof hash)), db_text(token_hint(token)),
                 db_text(name), db_text(names));
    if (!row)
        return false;
    show(call->answer, row, 0);
    json_set_text(call->answer, "token", token);
    call->has_changed_tokens = true;
    g_autoptr(json_object) changes =
        differences_of_new(call->answer, (const char *[]){"name", "scopes", NULL});
    return audit_add(call,
                     &(struct audit_entry){"token.create", .subject = db_get_text(row, 0, ID),
                                           .changes = changes},
                     error);
}

bool tokens_list(struct call *call, GError **error)
{
    struct page page;
    if (!page_read(call, &page, error))
        return false;
    g_autoptr(PGresult) rows =
        db_query(call->db, error,
                 "SELECT " COLUMNS " FROM hookfleet.tokens WHERE id < $1 ORDER BY id DESC LIMIT $2",
                 db_uuid(&page.before), db_int(page.limit + 1));
    return rows && page_answer_rows(call, rows, page.limit, show);
}

bool tokens_revoke(struct call *call, GError **error)
{
    struct uuid id;
    g_autoptr(PGresult) row =
        db_query(call->db, error,
                 "UPDATE hookfleet.tokens SET revoked_at = coalesce(revoked_at, now())"
                 " WHERE id = $1 RETURNING id, revoked_at = now()",
                 db_uuid(uuid_parse(call->ids[0], &id) ? &id : NULL));
    if (PQntuples(row) == 0)
        return row && refuse(error, 404, "there is no such token");
    call->has_changed_tokens = true;
    return !db_get_bool(row, 0, 1) ||
           audit_add(call,
                     &(struct audit_entry){"token.revoke", .subject = db_get_text(row, 0, ID)},
                     error);
}
