#include "inbox/work/handler.h"

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/rules/mask.h"

#define SNIPPET_BYTES 200
#define OWN_STATEMENT_MS (10 * SECOND_MS)
#define IDLE_MARGIN_MS (10 * SECOND_MS)

int64_t handler_statement_limit(const struct handler *handler)
{
    return handler && handler->function ? handler->timeout : OWN_STATEMENT_MS;
}

int64_t handler_idle_limit(const struct handler *handler, int64_t other_work)
{
    return (handler && handler->url ? handler->timeout : 0) + other_work + IDLE_MARGIN_MS;
}

static bool call_function(const struct handler *handler, struct db *db,
                          const struct handler_input *input, GError **error)
{
    g_autoptr(json_object) event = handler_input_json(input);
    g_autoptr(PGresult) result =
        db_query(db, error, "SELECT inbox.call_handler($1, $2, $3)", db_text(handler->function),
                 db_text(json_text(event)), db_binary(input->body));
    if (!result)
        return false;
    const char *failure = db_get_text(result, 0, 0);
    return !failure || error_set(error, ERROR_INTERNAL, "%s: %s", handler->function, failure);
}

static char *snippet_of(struct http_reply *reply, const struct handler *handler)
{
    g_autoptr(mask_t) mask = mask_new();
    g_autoptr(url_t) url = url_parse(handler->url, NULL);
    if (url)
        mask_add_url(mask, url);
    mask_add(mask, handler->secret ? handler->secret : "");
    for (const char **line = handler->headers; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ": ", 2);
        mask_add_header(mask, parts[0], parts[1] ? parts[1] : "");
    }
    bool is_compressed = mask_is_blind_to(http_reply_header(reply, "content-encoding"));
    mask_snippet(mask, reply->body, is_compressed ? 0 : SNIPPET_BYTES);
    return text_printable(span_of(reply->body->str, reply->body->len));
}

static bool call_url(const struct handler *handler, struct http_client *client,
                     const struct handler_input *input, GError **error)
{
    g_autoptr(GPtrArray) lines = handler_input_headers(input, handler, clock_now(), error);
    if (!lines)
        return false;
    bool kept_waiting = false;
    struct http_call call = {
        .url = handler->url,
        .headers = (const char *const *)lines->pdata,
        .body = input->body,
        .timeout = handler->timeout,
        .max_body = (size_t)64 * 1024,
        .cut_long_body = true,
        .kept_waiting = &kept_waiting,
    };
    g_autoptr(GError) failure = NULL;
    g_autoptr(http_reply_t) reply = http_client_call(client, &call, &failure);
    if (!reply)
        return error_set(error, kept_waiting ? ERROR_INTERNAL : (enum error_code)failure->code,
                         "calling the handler: %s", failure->message);
    if (http_reply_is_success(reply))
        return true;
    g_autofree char *snippet = snippet_of(reply, handler);
    bool is_away = reply->status >= 502 && reply->status <= 504;
    return error_set(error, is_away ? ERROR_UNAVAILABLE : ERROR_INTERNAL,
                     "the handler answered %d%s%s", reply->status, *snippet ? ": " : "", snippet);
}

bool handler_call(const struct handler *handler, struct worker *worker,
                  const struct handler_input *input, GError **error)
{
    return handler->function ? call_function(handler, worker->db, input, error)
                             : call_url(handler, worker->handler_client, input, error);
}
