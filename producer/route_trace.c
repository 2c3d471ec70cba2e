#include "producer/route_trace.h"

#include "common/base/clock.h"
#include "common/tracing/tracing.h"

struct route_trace {
    bool is_sampled;
    struct trace_context parent;
    struct trace_context carried;
    struct traceparent traceparent; /* of `carried` */
    int64_t appended_at;
    int64_t began_at;
    char tracestate[];
};

/* CloudEvents may have it as an attribute instead. Of two with one name, the later wins. */
static struct span find_header(const rd_kafka_headers_t *headers, const char *wanted)
{
    struct span plain = {0};
    struct span attribute = {0};
    const char *name = NULL;
    const void *value = NULL;
    size_t size = 0;
    for (size_t i = 0; headers && !rd_kafka_header_get_all(headers, i, &name, &value, &size); i++) {
        bool is_attribute = g_ascii_strncasecmp(name, "ce_", strlen("ce_")) == 0;
        if (g_ascii_strcasecmp(name + (is_attribute ? strlen("ce_") : 0), wanted) == 0)
            *(is_attribute ? &attribute : &plain) = span_of(value, size);
    }
    return plain.size ? plain : attribute;
}

struct route_trace *route_trace_begin(const struct record *record, const struct uuid *body_id,
                                      delivery_t *common)
{
    rd_kafka_headers_t *headers = NULL;
    rd_kafka_message_headers(record->message, &headers);
    struct trace_context parent = trace_context_of(find_header(headers, TRACEPARENT), body_id);
    bool is_sampled = tracing_samples(&parent);
    if (!is_sampled && !trace_has_parent(&parent))
        return NULL;
    struct span state = find_header(headers, TRACESTATE);
    if (!state.data || !trace_has_parent(&parent) || !tracestate_is_sound(state))
        state = span_of_text("");

    struct route_trace *trace = g_malloc0(sizeof *trace + state.size + 1);
    trace->is_sampled = is_sampled;
    trace->parent = parent;
    trace->appended_at = record->appended_at;
    trace->began_at = clock_now();
    trace->carried = is_sampled ? trace_child(&parent, uuid_random(trace->began_at)) : parent;
    trace->traceparent = traceparent_format(&trace->carried);
    common->traceparent = trace->traceparent.text;
    common->tracestate = memcpy(trace->tracestate, state.data, state.size);
    return trace;
}

void route_trace_end(struct route_trace *trace, const char *account, const delivery_t *common,
                     unsigned deliveries)
{
    if (trace && trace->is_sampled)
        tracing_record(&(struct trace_span){
            .name = "route",
            .kind = TRACE_CONSUMER,
            .parent = trace->parent,
            .own = trace->carried,
            .tracestate = trace->tracestate,
            .began_at = trace->began_at,
            .ended_at = clock_now(),
            .attributes =
                {
                    {"hookfleet.account", .text = account},
                    {"hookfleet.event.id", .text = common->event_id},
                    {"hookfleet.event.type", .text = common->event_type},
                    {"hookfleet.deliveries", .number = deliveries},
                    {"hookfleet.waited_ms", .number = MAX(trace->began_at - trace->appended_at, 0)},
                },
        });
    g_free(trace);
}
