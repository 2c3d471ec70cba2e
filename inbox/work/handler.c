#include "inbox/work/handler.h"

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/rules/mask.h"
#include "common/rules/webhook_id.h"
#include "inbox/rules/arrival.h"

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
    g_autoptr(json_object) event = json_object_new_object();
    json_set_text(event, "source", input->source);
    json_set_text(event, "eventId", input->id);
    json_set_text(event, "eventType", input->type);
    json_set_text(event, "subjectId", input->subject);
    json_set_text(event, "origin", input->origin);
    json_set_text(event, "state", input->state);
    json_set_bool(event, "advanced", input->advanced);
    json_set_text(event, "followUp", input->follow_up);
    json_set_int(event, "attempt", input->attempt);
    json_set_time(event, "receivedAt", input->received_at);
    json_set_text(event, "contentType", input->content_type);

    g_autoptr(PGresult) result =
        db_query(db, error, "SELECT inbox.call_handler($1, $2, $3)", db_text(handler->function),
                 db_text(json_text(event)), db_binary(input->body));
    if (!result)
        return false;
    const char *failure = db_get_text(result, 0, 0);
    return !failure || error_set(error, ERROR_INTERNAL, "%s: %s", handler->function, failure);
}

static void add_line(void *lines, const char *line)
{
    g_ptr_array_add(lines, g_strdup(line));
}

static void add_header(GPtrArray *lines, const char *name, const char *value)
{
    g_autofree char *escaped =
        value ? g_uri_escape_string(value, G_URI_RESERVED_CHARS_GENERIC_DELIMITERS, FALSE) : NULL;
    if (escaped)
        g_ptr_array_add(lines, g_strconcat(name, ": ", escaped, NULL));
}

static void add_facts(GPtrArray *lines, const struct handler_input *input)
{
    g_autofree char *attempt = g_strdup_printf("%" G_GINT64_FORMAT, input->attempt);
    add_header(lines, "Inbox-Source", input->source);
    add_header(lines, "Inbox-Event-Type", input->type);
    add_header(lines, "Inbox-Subject-Id", input->subject);
    add_header(lines, "Inbox-Origin", input->origin);
    add_header(lines, "Inbox-State", input->state);
    add_header(lines, "Inbox-Advanced", input->advanced ? "true" : "false");
    add_header(lines, "Inbox-Follow-Up", input->follow_up);
    add_header(lines, "Inbox-Attempt", attempt);
    add_header(lines, "Inbox-Received-At", time_format(input->received_at).text);
    g_ptr_array_add(lines, g_strconcat("Content-Type: ", input->content_type, NULL));
}

static bool add_identity(GPtrArray *lines, const struct handler *handler,
                         const struct handler_input *input, GError **error)
{
    if (!handler->secret) {
        g_autofree char *id = webhook_id_encode(input->id);
        g_ptr_array_add(lines, g_strconcat(SIGNATURE_ID_HEADER ": ", id, NULL));
        return true;
    }
    struct signer *signer = signer_new(&handler->signature, handler->secret, NULL, 0, error);
    if (!signer)
        return false;
    signer_sign(signer, input->id, clock_now(), input->body, add_line, lines);
    signer_free(signer);
    return true;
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
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (!add_identity(lines, handler, input, error))
        return false;
    add_facts(lines, input);
    for (const char **line = handler->headers; *line; line++)
        add_line(lines, *line);
    g_ptr_array_add(lines, NULL);

    struct http_call call = {
        .url = handler->url,
        .headers = (const char *const *)lines->pdata,
        .body = input->body,
        .timeout = handler->timeout,
        .max_body = (size_t)64 * 1024,
        .cut_long_body = true,
    };
    g_autoptr(http_reply_t) reply = http_client_call(client, &call, error);
    if (!reply) {
        g_prefix_error(error, "calling the handler: ");
        return false;
    }
    if (http_reply_is_success(reply))
        return true;
    g_autofree char *snippet = snippet_of(reply, handler);
    return error_set(error, ERROR_UNAVAILABLE, "the handler answered %d%s%s", reply->status,
                     *snippet ? ": " : "", snippet);
}

bool handler_call(const struct handler *handler, struct worker *worker,
                  const struct handler_input *input, GError **error)
{
    return handler->function ? call_function(handler, worker->db, input, error)
                             : call_url(handler, worker->handler_client, input, error);
}
