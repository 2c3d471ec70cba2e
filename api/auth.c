#include "api/auth.h"

#include "api/rules/token.h"
#include "common/base/text.h"

/* Finds the token and counts its request. An account's minute starts with its first request. */
static const char identify_sql[] =
    "WITH caller AS ("
    " SELECT account_id, false AS read_only, NULL::timestamptz AS expires_at"
    " FROM hookfleet.api_keys WHERE hash = $1 AND revoked_at IS NULL"
    " UNION ALL SELECT account_id, read_only, expires_at"
    " FROM hookfleet.console_links WHERE hash = $1 AND expires_at > now()"
    "), counted AS ("
    " INSERT INTO hookfleet.request_counts AS old"
    " SELECT account_id, now() + interval '1 minute', 1 FROM caller"
    " ON CONFLICT (account_id) DO UPDATE SET"
    "  used = CASE WHEN old.resets_at > now() THEN old.used + 1 ELSE 1 END,"
    "  resets_at = CASE WHEN old.resets_at > now() THEN old.resets_at ELSE excluded.resets_at END"
    " RETURNING used, resets_at)"
    "SELECT account_id, read_only, hookfleet.unix_ms(expires_at), requests_per_minute, used,"
    " least(ceil(extract(epoch FROM resets_at - now())), 60)"
    " FROM caller JOIN hookfleet.accounts ON id = account_id, counted";

enum {
    ACCOUNT,
    READ_ONLY,
    EXPIRES_AT,
    LIMIT,
    USED,
    RESET
};

const char *auth_token(const struct http_request *request)
{
    return token_of_header(http_request_header(request, "Authorization"));
}

bool auth_is_admin(const struct service *service, const struct http_request *request)
{
    const char *token = auth_token(request);
    return token && token_equal(token, service->settings->admin_token);
}

bool auth_check_one_account(const struct call *call, GError **error)
{
    const char *first = http_request_header(call->request, ACCOUNT_HEADER);
    if (!first)
        return true;
    g_autoptr(GArray) headers = http_request_headers(call->request);
    for (guint i = 0; i < headers->len; i++) {
        const struct http_field *header = &g_array_index(headers, struct http_field, i);
        if (g_ascii_strcasecmp(header->name.data, ACCOUNT_HEADER) == 0 &&
            strcmp(header->value.data, first) != 0)
            return refuse_field(error, ACCOUNT_HEADER, "is given twice, with different accounts");
    }
    return true;
}

bool auth_check_account(struct call *call, const char *account, GError **error)
{
    if (!name_check("the account", span_of_text(account), NULL))
        return refuse(error, 404, "there is no such account");
    g_autoptr(PGresult) found =
        db_query(call->db, error, "SELECT FROM hookfleet.accounts WHERE id = $1", db_text(account));
    return found && (PQntuples(found) || refuse(error, 404, "there is no such account"));
}

static bool admit_admin(struct call *call, const char *named, GError **error)
{
    call->caller.kind = CALLER_ADMIN;
    if (call->route->access == ACCESS_ACCOUNT && !named)
        return refuse_field(error, ACCOUNT_HEADER, "must name the account that the admin acts for");
    if (call->route->access == ACCESS_ADMIN || !named)
        return true;
    call->caller.account = g_strdup(named);
    return auth_check_account(call, named, error);
}

static bool apply_limit(struct call *call, const PGresult *found, GError **error)
{
    int64_t limit = db_get_int(found, 0, LIMIT);
    int64_t used = db_get_int(found, 0, USED);
    int64_t reset = db_get_int(found, 0, RESET);
    call_add_number_header(call, "RateLimit-Limit", limit);
    call_add_number_header(call, "RateLimit-Remaining", MAX(limit - used, 0));
    call_add_number_header(call, "RateLimit-Reset", reset);
    if (used <= limit)
        return true;
    call_add_number_header(call, "Retry-After", reset);
    return refuse(error, 429, "the account's limit is %d requests a minute; try again in %d s",
                  (int)limit, (int)reset);
}

static bool identify(struct call *call, GError **error)
{
    struct digest hash = digest_of(span_of_text(auth_token(call->request)));
    g_autoptr(PGresult) found =
        db_query(call->db, error, identify_sql, db_binary(span_of(&hash, sizeof hash)));
    if (!found)
        return false;
    if (PQntuples(found) == 0)
        return refuse(error, 401, "the token is unknown, revoked or expired");
    int64_t expires_at = db_get_int(found, 0, EXPIRES_AT);
    call->caller = (struct caller){.kind = expires_at ? CALLER_LINK : CALLER_KEY,
                                   .account = g_strdup(db_get_text(found, 0, ACCOUNT)),
                                   .read_only = db_get_bool(found, 0, READ_ONLY),
                                   .expires_at = expires_at};
    return apply_limit(call, found, error);
}

bool auth_admit(struct call *call, GError **error)
{
    const char *named = http_request_header(call->request, ACCOUNT_HEADER);
    if (!auth_check_one_account(call, error))
        return false;
    if (auth_is_admin(call->service, call->request))
        return admit_admin(call, named, error);
    if (!identify(call, error))
        return false;
    if (call->route->access == ACCESS_ADMIN)
        return refuse(error, 404, "this route exists for the admin token only");
    if (named && strcmp(named, call->caller.account) != 0)
        return refuse(error, 404, "there is no such account");
    if (call->caller.read_only && strcmp(call->route->method, "GET") != 0)
        return refuse(error, 403, "this link is read-only");
    return true;
}
