#include "dispatcher/http/attribute_headers.h"

#include "common/rules/attributes.h"
#include "common/tracing/tracing.h"
#include "dispatcher/attempt_span.h"

static bool is_set_otherwise(const struct endpoint *endpoint, const char *name)
{
    size_t size = strlen(name);
    for (const struct curl_slist *line = endpoint->headers; line; line = line->next) {
        if (strcspn(line->data, ":;") == size && g_ascii_strncasecmp(line->data, name, size) == 0)
            return true;
    }
    return signature_sets_header(&endpoint->webhook->signature, name);
}

void attribute_headers_add(const struct endpoint *endpoint, const char *attributes,
                           void (*add)(void *context, const char *line), void *context)
{
    for (struct attribute each; attributes_next(&attributes, &each);) {
        g_autofree char *name = g_strndup(each.name.data, each.name.size);
        if (!g_str_has_prefix(name, ATTRIBUTE_SENT) || is_set_otherwise(endpoint, name))
            continue;
        /* To libcurl, "name:" removes a header and "name;" sends it empty. */
        g_autofree char *line = g_strdup_printf("%s%s%.*s", name, each.value.size ? ": " : ";",
                                                (int)each.value.size, each.value.data);
        add(context, line);
    }
}

void trace_headers_add(const struct endpoint *endpoint, const delivery_t *delivery,
                       void (*add)(void *context, const char *line), void *context)
{
    struct trace_context trace;
    if (!tracing_is_sent_on() || !attempt_span_context(delivery, &trace) ||
        is_set_otherwise(endpoint, TRACEPARENT))
        return;
    char line[sizeof TRACESTATE ": " + TRACESTATE_MAX_BYTES];
    g_snprintf(line, sizeof line, TRACEPARENT ": %s", traceparent_format(&trace).text);
    add(context, line);
    if (!tracestate_is_sound(span_of_text(delivery->tracestate)) ||
        is_set_otherwise(endpoint, TRACESTATE))
        return;
    g_snprintf(line, sizeof line, TRACESTATE ": %s", delivery->tracestate);
    add(context, line);
}
