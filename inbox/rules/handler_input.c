#include "inbox/rules/handler_input.h"

#include "common/base/clock.h"
#include "common/rules/webhook_id.h"

static json_object *forwarded(const struct handler_input *input)
{
    json_object *headers = input->headers ? json_tokener_parse(input->headers) : NULL;
    if (json_object_is_type(headers, json_type_object))
        return headers;
    json_object_put(headers);
    return json_object_new_object();
}

json_object *handler_input_json(const struct handler_input *input)
{
    json_object *event = json_object_new_object();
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
    json_object_object_add(event, "headers", forwarded(input));
    return event;
}

static void add_line(void *lines, const char *line)
{
    g_ptr_array_add(lines, g_strdup(line));
}

static void add_header(GPtrArray *lines, const char *name, const char *value)
{
    g_ptr_array_add(lines, g_strconcat(name, ": ", value, NULL));
}

static void add_fact(GPtrArray *lines, const char *name, const char *value)
{
    g_autofree char *escaped =
        value ? g_uri_escape_string(value, G_URI_RESERVED_CHARS_GENERIC_DELIMITERS, FALSE) : NULL;
    if (escaped)
        add_header(lines, name, escaped);
}

static void add_facts(GPtrArray *lines, const struct handler_input *input)
{
    g_autofree char *attempt = g_strdup_printf("%" G_GINT64_FORMAT, input->attempt);
    add_fact(lines, "Inbox-Source", input->source);
    add_fact(lines, "Inbox-Event-Type", input->type);
    add_fact(lines, "Inbox-Subject-Id", input->subject);
    add_fact(lines, "Inbox-Origin", input->origin);
    add_fact(lines, "Inbox-State", input->state);
    add_fact(lines, "Inbox-Advanced", input->advanced ? "true" : "false");
    add_fact(lines, "Inbox-Follow-Up", input->follow_up);
    add_fact(lines, "Inbox-Attempt", attempt);
    add_fact(lines, "Inbox-Received-At", time_format(input->received_at).text);
    add_header(lines, "Content-Type", input->content_type);
}

static void add_forwarded(GPtrArray *lines, json_object *headers)
{
    g_autoptr(GString) names = g_string_new(NULL);
    struct json_object_iter each;
    json_object_object_foreachC(headers, each)
    {
        add_header(lines, each.key, json_object_get_string(each.val));
        g_string_append_printf(names, "%s%s", names->len ? " " : "", each.key);
    }
    if (names->len)
        add_header(lines, "Inbox-Forwarded", names->str);
}

static int compare_names(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

static gboolean append_header(void *name, void *value, void *text)
{
    g_string_append_printf(text, "%s:%s\n", (char *)name, (char *)value);
    return FALSE;
}

/* What Inbox-Signature covers, as docs/inbox.md gives it. */
static GString *signed_text(const GPtrArray *lines, json_object *headers, struct span body)
{
    g_autoptr(GTree) covered = g_tree_new_full(compare_names, NULL, g_free, g_free);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        size_t size = strcspn(line, ":");
        g_autofree char *name = g_ascii_strdown(line, (gssize)size);
        if (g_str_has_prefix(name, FACT_HEADER_PREFIX) || strcmp(name, SIGNATURE_ID_HEADER) == 0 ||
            json_object_object_get(headers, name))
            g_tree_replace(covered, g_steal_pointer(&name), g_strstrip(g_strdup(line + size + 1)));
    }
    GString *text = g_string_new(NULL);
    g_tree_foreach(covered, append_header, text);
    return g_string_append_len(g_string_append_c(text, '\n'), body.data, (gssize)body.size);
}

static bool add_signatures(GPtrArray *lines, const struct handler_input *input,
                           const struct handler *handler, json_object *headers, int64_t now,
                           GError **error)
{
    struct signer *signer = signer_new(&handler->signature, handler->secret, NULL, 0, error);
    if (!signer)
        return false;
    signer_sign(signer, input->id, now, input->body, add_line, lines);

    g_autoptr(GString) text = signed_text(lines, headers, input->body);
    g_autoptr(GPtrArray) again = g_ptr_array_new_with_free_func(g_free);
    signer_sign(signer, input->id, now, span_of(text->str, text->len), add_line, again);
    const char *signature_line = again->pdata[again->len - 1];
    g_ptr_array_add(lines, g_strconcat("Inbox-Signature", strchr(signature_line, ':'), NULL));
    signer_free(signer);
    return true;
}

GPtrArray *handler_input_headers(const struct handler_input *input, const struct handler *handler,
                                 int64_t now, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_object) headers = forwarded(input);
    add_facts(lines, input);
    add_forwarded(lines, headers);
    for (const char **line = handler->headers; *line; line++)
        add_line(lines, *line);
    if (!handler->secret) {
        g_autofree char *id = webhook_id_encode(input->id);
        add_header(lines, SIGNATURE_ID_HEADER, id);
    } else if (!add_signatures(lines, input, handler, headers, now, error)) {
        return NULL;
    }
    g_ptr_array_add(lines, NULL);
    return g_steal_pointer(&lines);
}
