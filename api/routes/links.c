/* Short-lived links that open the console as an account. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "api/rules/token.h"
#include "api/store/audit.h"

#define DEFAULT_SECONDS 3600
#define MOST_SECONDS 86400

bool links_create(struct call *call, GError **error)
{
    bool read_only = false;
    int seconds = DEFAULT_SECONDS;
    const char *actor = NULL;
    if (!auth_check_account(call, call->ids[0], error) ||
        !input_allow(call->body, (const char *[]){"readOnly", "expiresInSeconds", "actor", NULL},
                     error) ||
        !input_text(call->body, "actor", ACTOR_MAX_CHARACTERS, &actor, error) ||
        !input_bool(call->body, "readOnly", &read_only, error) ||
        !input_int(call->body, "expiresInSeconds", 1, MOST_SECONDS, &seconds, error))
        return false;

    g_autofree char *token = token_generate(TOKEN_LINK_PREFIX);
    struct digest hash = digest_of(span_of_text(token));
    g_autoptr(PGresult) link = db_query(
        call->db, error,
        "INSERT INTO hookfleet.console_links (hash, account_id, read_only, expires_at, actor)"
        " VALUES ($1, $2, $3, now() + $4 * interval '1 second', nullif($5, ''))"
        " RETURNING hookfleet.unix_ms(expires_at)",
        db_binary(span_of(&hash, sizeof hash)), db_text(call->ids[0]), db_bool(read_only),
        db_int(seconds), db_text(actor));
    if (!link)
        return false;

    /* A browser keeps the fragment to itself, so the token reaches no proxy's log. */
    g_autofree char *url = g_strconcat("/console/#token=", token, NULL);
    json_set_text(call->answer, "url", url);
    json_set_text(call->answer, "token", token);
    json_set_bool(call->answer, "readOnly", read_only);
    json_set_time(call->answer, "expiresAt", db_get_int(link, 0, 0));
    json_set_text(call->answer, "actor", actor);
    g_autoptr(json_object) changes =
        differences_of_new(call->answer, (const char *[]){"actor", "readOnly", "expiresAt", NULL});
    return audit_add(call, &(struct audit_entry){"link.create", call->ids[0], .changes = changes},
                     error);
}

bool links_revoke(struct call *call, GError **error)
{
    return auth_check_account(call, call->ids[0], error) &&
           db_execute(call->db, error, "DELETE FROM hookfleet.console_links WHERE account_id = $1",
                      db_text(call->ids[0])) &&
           audit_add(call, &(struct audit_entry){"link.revoke", .account = call->ids[0]}, error);
}
