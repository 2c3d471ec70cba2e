#include "api/auth.h"

#include "api/rules/token.h"
#include "common/base/text.h"

#define UNKNOWN_TOKEN "the token is unknown, revoked or expired"

/* Finds the token and counts its request. An account's minute starts with its first request. */
static const char identify_sql[] =
    "WITH caller AS ("
    " SELECT account_id, false AS read_only, NULL::timestamptz AS expires_at,"
    " id AS key_id, 'key ...' || hint AS actor"
    " FROM hookfleet.api_keys WHERE hash = $1 AND revoked_at IS NULL"
    " UNION ALL SELECT account_id, read_only, expires_at, NULL, coalesce(actor, 'link')"
    " FROM hookfleet.console_links WHERE hash = $1 AND expires_at > now()"
    "), counted AS ("
    " INSERT INTO hookfleet.request_counts AS old"
    " SELECT account_id, now() + interval '1 minute', 1 FROM caller"
    " ON CONFLICT (account_id) DO UPDATE SET"
    "  used = CASE WHEN old.resets_at > now() THEN old.used + 1 ELSE 1 END,"
    "  resets_at = CASE WHEN old.resets_at > now() THEN old.resets_at ELSE excluded.resets_at END"
    " RETURNING used, resets_at)"
    "SELECT account_id, read_only, hookfleet.unix_ms(expires_at), requests_per_minute, used,"
    " least(ceil(extract(epoch FROM resets_at - now())), 60), key_id, actor, enabled, limits"
    " FROM caller JOIN hookfleet.accounts ON id = account_id, counted";

enum {
    ACCOUNT,
    READ_ONLY,
    EXPIRES_AT,
    LIMIT,
    USED,
    RESET,
    KEY_ID,
    ACTOR,
    ENABLED,
    LIMITS
};

const char *auth_token(const struct http_request *request)
{
    return token_of_header(http_request_header(request, "Authorization"));
}

/* NULL unless it is an admin token. The audit trail shows who has yet to change over. */
static const char *admin_name(const struct settings *settings, const char *token)
{
    if (token_equal(token, settings->admin_token))
        return "admin";
    bool is_previous =
        settings->admin_token_previous && token_equal(token, settings->admin_token_previous);
    return is_previous ? "admin (previous token)" : NULL;
}

unsigned auth_known_scopes(const struct service *service, const struct http_request *request)
{
    const char *token = auth_token(request);
    if (!token)
        return 0;
    return admin_name(service->settings, token) ? EVERY_SCOPE
                                                : token_cache_scopes(service->tokens, token);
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
    const char *sql = strcmp(call->route->method, "GET") == 0
                          ? "SELECT erasing FROM hookfleet.accounts WHERE id = $1"
                          : "SELECT erasing FROM hookfleet.accounts WHERE id = $1 FOR KEY SHARE";
    g_autoptr(PGresult) found = db_query(call->db, error, sql, db_text(account));
    if (PQntuples(found) == 0)
        return found && refuse(error, 404, "there is no such account");
    return !db_get_bool(found, 0, 0) || refuse(error, 404, "the account is being erased");
}

bool auth_hold_account(struct call *call, GError **error)
{
    return !call->caller.account || strcmp(call->route->method, "GET") == 0 ||
           auth_check_account(call, call->caller.account, error);
}

static unsigned scope_needed(const struct route *route)
{
    if (route->scope || route->needs_no_scope)
        return route->scope;
    return strcmp(route->method, "GET") == 0 ? ACCOUNTS_READ : ACCOUNTS_WRITE;
}

/* A scoped token is looked up afresh, since the cache can be a second behind. */
static bool identify_operator(struct call *call, const char *token, GError **error)
{
    const char *admin = admin_name(call->service->settings, token);
    if (admin) {
        call->caller = (struct caller){CALLER_ADMIN, g_strdup(admin), .scopes = EVERY_SCOPE};
        return true;
    }
    struct digest hash = digest_of(span_of_text(token));
    g_autoptr(PGresult) found =
        db_query(call->db, error,
                 "SELECT name, id, array_to_string(scopes, ',') FROM hookfleet.tokens"
                 " WHERE hash = $1 AND revoked_at IS NULL",
                 db_binary(span_of(&hash, sizeof hash)));
    if (PQntuples(found) == 0)
        return found && refuse(error, 401, UNKNOWN_TOKEN);
    unsigned scopes = scopes_parse(db_get_text(found, 0, 2));
    call->caller = (struct caller){CALLER_TOKEN, g_strdup(db_get_text(found, 0, 0)),
                                   g_strdup(db_get_text(found, 0, 1)), .scopes = scopes,
                                   .read_only = !(scopes & ACCOUNTS_WRITE)};
    if (scopes && !token_cache_scopes(call->service->tokens, token))
        token_cache_refresh(call->service->tokens, call->db);
    return true;
}

static bool admit_operator(struct call *call, const char *named, GError **error)
{
    if (!scopes_check(call->caller.scopes, scope_needed(call->route), error))
        return false;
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
        return refuse(error, 401, UNKNOWN_TOKEN);
    int64_t expires_at = db_get_int(found, 0, EXPIRES_AT);
    call->caller = (struct caller){.kind = expires_at ? CALLER_LINK : CALLER_KEY,
                                   .name = g_strdup(db_get_text(found, 0, ACTOR)),
                                   .id = g_strdup(db_get_text(found, 0, KEY_ID)),
                                   .limits = g_strdup(db_get_text(found, 0, LIMITS)),
                                   .account = g_strdup(db_get_text(found, 0, ACCOUNT)),
                                   .read_only = db_get_bool(found, 0, READ_ONLY),
                                   .expires_at = expires_at};
    return apply_limit(call, found, error) &&
           (db_get_bool(found, 0, ENABLED) || refuse(error, 403, "the account is disabled"));
}

bool auth_admit(struct call *call, GError **error)
{
    const char *named = http_request_header(call->request, ACCOUNT_HEADER);
    if (!auth_check_one_account(call, error))
        return false;
    /* On the public listener an operator's token is any unknown one, so it cannot even be tried
     * out. */
    const char *token = auth_token(call->request);
    if (!call->is_public && (g_str_has_prefix(token, TOKEN_SCOPED_PREFIX) ||
                             admin_name(call->service->settings, token)))
        return identify_operator(call, token, error) && admit_operator(call, named, error);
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
