#include "cli/transfer/svix_client.h"

#include "cli/servers/waiting.h"
#include "common/http/client.h"
#include "common/json/document.h"

#define PATIENCE_MS (2 * MINUTE_MS)
#define LONGEST_PAUSE_SECONDS 60
#define PAGE_SIZE 250

struct svix_client {
    struct http_client *http;
    char *url;
    char *authorization;
};

struct request {
    struct svix_client *client;
    const char *url;
    bool optional;
    json_object *answer;
};

struct svix_client *svix_client_new(const struct settings *settings, const char *url,
                                    const char *token)
{
    struct svix_client *client = g_new(struct svix_client, 1);
    client->url = g_strdup(url);
    while (g_str_has_suffix(client->url, "/"))
        client->url[strlen(client->url) - 1] = '\0';
    client->authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    /* Over plain HTTP a proxy would see the token. */
    client->http = http_client_new(&(struct http_client_options){
        .roots = settings->roots, .proxy_from_environment = g_str_has_prefix(url, "https:")});
    return client;
}

void svix_client_free(struct svix_client *client)
{
    http_client_free(client->http);
    g_free(client->url);
    g_free(client->authorization);
    g_free(client);
}

static void pause_as_asked(const struct http_reply *reply)
{
    const char *asked = http_reply_header(reply, "retry-after");
    gint64 seconds = asked ? g_ascii_strtoll(asked, NULL, 10) : 0;
    g_usleep(CLAMP(seconds, 1, LONGEST_PAUSE_SECONDS) * G_TIME_SPAN_SECOND);
}

static bool ask_once(void *context, GError **error)
{
    struct request *request = context;
    const char *headers[] = {request->client->authorization, "Accept: application/json", NULL};
    g_autoptr(http_reply_t) reply = http_client_call(
        request->client->http, &(struct http_call){.url = request->url, .headers = headers}, error);
    if (!reply)
        return false;
    int status = reply->status;
    if (request->optional && (status == 403 || status == 404 || status == 501)) {
        request->answer = json_object_new_object();
        return true;
    }
    if (status == 429 || status >= 500) {
        pause_as_asked(reply);
        return error_set(error, ERROR_UNAVAILABLE, "it answers HTTP %d", status);
    }
    if (status == 401 || status == 403)
        return error_set(error, ERROR_FORBIDDEN, "it refuses the token (HTTP %d)", status);
    g_autoptr(json_object) answer = json_document_of(reply->body->str);
    if (!http_reply_is_success(reply) || !json_object_is_type(answer, json_type_object))
        return error_set(error, ERROR_INVALID, "%s answers HTTP %d, and not as Svix's API does",
                         request->url + strlen(request->client->url), status);
    request->answer = g_steal_pointer(&answer);
    return true;
}

json_object *svix_get(struct svix_client *client, const char *path, bool optional, GError **error)
{
    g_autofree char *url = g_strconcat(client->url, path, NULL);
    struct request request = {client, url, optional, NULL};
    bool answered = keep_trying("Svix", ask_once, &request, clock_steady() + PATIENCE_MS, error);
    return answered ? request.answer : NULL;
}

static bool add_items(json_object *items, json_object *page, GError **error)
{
    json_object *data = json_object_object_get(page, "data");
    bool is_list = json_object_is_type(data, json_type_array);
    for (size_t i = 0; is_list && i < json_object_array_length(data); i++) {
        json_object *item = json_object_array_get_idx(data, i);
        is_list = json_get_text(item, "id") != NULL;
        json_object_array_add(items, json_object_get(item));
    }
    return is_list || error_set(error, ERROR_INVALID, "Svix: the answer is not a list of objects");
}

json_object *svix_list(struct svix_client *client, const char *path, GError **error)
{
    g_autoptr(json_object) items = json_object_new_array();
    g_autofree char *iterator = NULL;
    for (;;) {
        g_autofree char *query =
            g_strdup_printf("%s?limit=%d%s%s", path, PAGE_SIZE, iterator ? "&iterator=" : "",
                            iterator ? iterator : "");
        g_autoptr(json_object) page = svix_get(client, query, false, error);
        if (!page || !add_items(items, page, error))
            return NULL;
        if (json_object_get_boolean(json_object_object_get(page, "done")))
            return g_steal_pointer(&items);
        const char *given = json_get_text(page, "iterator");
        g_autofree char *next = given ? g_uri_escape_string(given, NULL, FALSE) : NULL;
        if (!next || g_strcmp0(next, iterator) == 0) {
            error_report(error, ERROR_INVALID, "Svix: %s is not done, but has no next page", path);
            return NULL;
        }
        g_free(iterator);
        iterator = g_steal_pointer(&next);
    }
}
