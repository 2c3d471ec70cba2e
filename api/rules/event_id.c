#include "api/rules/event_id.h"

#include "api/rules/token.h"
#include "common/rules/attributes.h"

#define PREFIX "evt_"
#define DIGITS 32

/* A tracing library makes these anew for each try of a request. */
static bool is_of_trace(struct span name)
{
    return span_equal(name, span_of_text("ce-traceparent")) ||
           span_equal(name, span_of_text("ce-tracestate"));
}

static char *hash_event(const struct event *event, const char *key)
{
    struct digest body = digest_of(event->body);
    g_autoptr(GString) seed = g_string_new_len((const char *)&body, sizeof body);
    g_string_append_printf(seed, "%s\n%s\n%s\n", event->account, key, event->type);
    struct attribute each;
    for (const char *rest = event->attributes; rest && attributes_next(&rest, &each);) {
        if (!is_of_trace(each.name))
            g_string_append_len(seed, each.name.data, rest - each.name.data);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, seed->str, (gssize)seed->len);
}

char *event_id_make(const struct event *event, const char *key)
{
    g_autofree char *digits = key ? hash_event(event, key) : token_generate("");
    return g_strdup_printf(PREFIX "%.*s", DIGITS, digits);
}
