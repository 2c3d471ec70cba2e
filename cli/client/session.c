#include "cli/client/session.h"

#include "cli/servers/waiting.h"
#include "common/base/log.h"
#include "common/http/client.h"
#include "common/json/document.h"

#define PAGE_SIZE 100

struct session {
    struct http_client *client;
    char *url;
    const char *token;
    char *account;
    int64_t wait;
};

static bool check_url(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    if (uri && g_strv_contains((const char *[]){"http", "https", NULL}, g_uri_get_scheme(uri)) &&
        !g_uri_get_userinfo(uri) && !g_uri_get_query(uri) && !g_uri_get_fragment(uri))
        return true;
    return error_set(error, ERROR_INVALID,
                     "HOOKFLEET_API_URL (--api-url): must look like https://hookfleet.example.com");
}

static const char *choose_token(const struct settings *settings, enum session_scope scope,
                                GError **error)
{
    if (settings->admin_token && (scope == SCOPE_OPERATOR || settings->account))
        return settings->admin_token;
    if (settings->api_key && scope != SCOPE_OPERATOR)
        return settings->api_key;
    if (settings->admin_token && scope == SCOPE_ANY)
        return settings->admin_token;
    error_report(error, ERROR_INVALID,
                 scope == SCOPE_OPERATOR ? "this needs HOOKFLEET_ADMIN_TOKEN (--admin-token)"
                 : settings->admin_token
                     ? "say which account to act for, with HOOKFLEET_ACCOUNT (--account)"
                     : "give HOOKFLEET_API_KEY (--api-key), or HOOKFLEET_ADMIN_TOKEN "
                       "(--admin-token) and HOOKFLEET_ACCOUNT (--account)");
    return NULL;
}

struct session *session_open(const struct settings *settings, enum session_scope scope,
                             GError **error)
{
    const char *token = choose_token(settings, scope, error);
    if (!token || !check_url(settings->api_url, error))
        return NULL;
    struct session *session = g_new0(struct session, 1);
    session->token = token;
    session->url = g_strdup(settings->api_url);
    while (g_str_has_suffix(session->url, "/"))
        session->url[strlen(session->url) - 1] = '\0';
    /* Over plain HTTP a proxy would see the token. */
    session->client = http_client_new(&(struct http_client_options){
        .roots = settings->roots,
        .proxy_from_environment = g_str_has_prefix(session->url, "https:")});
    session_act_for(session, scope == SCOPE_ACCOUNT ? settings->account : NULL);
    return session;
}

void session_free(struct session *session)
{
    http_client_free(session->client);
    g_free(session->url);
    g_free(session->account);
    g_free(session);
}

void session_act_for(struct session *session, const char *account)
{
    g_free(session->account);
    session->account = g_strdup(account);
}

void session_set_patience(struct session *session, int64_t wait)
{
    session->wait = wait;
}

char *path_fill(const char *pattern, char *const *values)
{
    GString *path = g_string_new(NULL);
    for (const char *gap; (gap = strstr(pattern, "{}")); pattern = gap + 2) {
        g_string_append_len(path, pattern, gap - pattern);
        g_string_append_uri_escaped(path, *values++, NULL, FALSE);
    }
    return g_string_free(g_string_append(path, pattern), FALSE);
}

static char *url_of(const struct session *session, const char *path, json_object *query)
{
    GString *url = g_string_append(g_string_new(session->url), path);
    char separator = '?';
    for (struct lh_entry *entry = query ? lh_table_head(json_object_get_object(query)) : NULL;
         entry; entry = lh_entry_next(entry), separator = '&') {
        const char *value = json_object_get_string(lh_entry_v(entry));
        g_string_append_printf(url, "%c%s=", separator, (const char *)lh_entry_k(entry));
        g_string_append_uri_escaped(url, value ? value : "", NULL, FALSE);
    }
    return g_string_free(url, FALSE);
}

static GStrv headers_of(const struct session *session, bool has_body)
{
    GPtrArray *lines = g_ptr_array_new();
    g_ptr_array_add(lines, g_strconcat("Authorization: Bearer ", session->token, NULL));
    if (session->account)
        g_ptr_array_add(lines, g_strconcat("Hookfleet-Account: ", session->account, NULL));
    if (has_body)
        g_ptr_array_add(lines, g_strdup("Content-Type: application/json"));
    if (has_body && session->wait) {
        g_autofree char *key = g_uuid_string_random();
        g_ptr_array_add(lines, g_strconcat("Idempotency-Key: ", key, NULL));
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

struct exchange {
    struct http_client *client;
    struct http_call call;
    json_object *answer;
};

static struct http_reply *call_within_limit(const struct exchange *exchange, GError **error)
{
    for (;;) {
        g_autoptr(http_reply_t) reply = http_client_call(exchange->client, &exchange->call, error);
        const char *asked =
            reply && reply->status == 429 ? http_reply_header(reply, "retry-after") : NULL;
        gint64 seconds = 0;
        if (!asked || !g_ascii_string_to_signed(asked, 10, 0, 60, &seconds, NULL))
            return g_steal_pointer(&reply);
        log_info("the account's limit of requests is reached: waiting %d s", (int)seconds);
        g_usleep(MAX(seconds, 1) * G_TIME_SPAN_SECOND);
    }
}

static bool exchange_once(void *context, GError **error)
{
    struct exchange *exchange = context;
    g_autoptr(http_reply_t) reply = call_within_limit(exchange, error);
    if (!reply)
        return false;
    g_autoptr(json_object) answer =
        json_document_of(reply->status == 204 ? "{}" : reply->body->str);
    if (http_reply_is_success(reply) && json_object_is_type(answer, json_type_object)) {
        exchange->answer = g_steal_pointer(&answer);
        return true;
    }
    const char *detail = json_get_text(answer, "detail");
    enum error_code code = reply->status > 501    ? ERROR_UNAVAILABLE
                           : reply->status == 409 ? ERROR_CONFLICT
                                                  : ERROR_INVALID;
    return error_set(error, code, "%s (HTTP %d)",
                     detail ? detail : "the answer is not hookfleet's; check --api-url",
                     reply->status);
}

json_object *session_call(struct session *session, const char *method, const char *path,
                          json_object *query, json_object *body, GError **error)
{
    g_autofree char *url = url_of(session, path, query);
    g_auto(GStrv) headers = headers_of(session, body != NULL);
    struct exchange exchange = {session->client,
                                {.method = method,
                                 .url = url,
                                 .headers = (const char *const *)headers,
                                 .body = span_of_text(body ? json_text(body) : NULL)},
                                NULL};
    bool answered =
        keep_trying(session->url, exchange_once, &exchange, clock_steady() + session->wait, error);
    return answered ? exchange.answer : NULL;
}

json_object *session_list(struct session *session, const char *path, json_object *query,
                          int64_t limit, GError **error)
{
    g_autoptr(json_object) parameters = query ? json_object_get(query) : json_object_new_object();
    g_autoptr(json_object) items = json_object_new_array();
    for (;;) {
        json_set_int(parameters, "limit",
                     MIN(limit - (int64_t)json_object_array_length(items), PAGE_SIZE));
        g_autoptr(json_object) page = session_call(session, "GET", path, parameters, NULL, error);
        if (!page)
            return NULL;
        json_object *data = json_object_object_get(page, "data");
        if (!json_object_is_type(data, json_type_array)) {
            error_report(error, ERROR_INVALID, "the answer is not a list; check --api-url");
            return NULL;
        }
        for (size_t i = 0; i < json_object_array_length(data); i++)
            json_object_array_add(items, json_object_get(json_object_array_get_idx(data, i)));
        const char *cursor = json_get_text(page, "nextCursor");
        if (!cursor || (int64_t)json_object_array_length(items) >= limit) {
            json_object_object_add(page, "data", g_steal_pointer(&items));
            return g_steal_pointer(&page);
        }
        json_set_text(parameters, "cursor", cursor);
    }
}

bool session_visit(struct session *session, const char *path, session_visitor visit, void *context,
                   GError **error)
{
    g_autoptr(json_object) query = json_object_new_object();
    do {
        g_autoptr(json_object) page = session_list(session, path, query, PAGE_SIZE, error);
        if (!page)
            return false;
        json_object *items = json_object_object_get(page, "data");
        for (size_t i = 0; i < json_object_array_length(items); i++) {
            if (!visit(context, json_object_array_get_idx(items, i), error))
                return false;
        }
        json_set_text(query, "cursor", json_get_text(page, "nextCursor"));
    } while (json_get_text(query, "cursor"));
    return true;
}
