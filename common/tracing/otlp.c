#include "common/tracing/otlp.h"

#include "proto/otlp.pb-c.h"

#define STATUS_ERROR 2
#define MILLISECOND_NS 1000000

struct packed_attribute {
    Otlp__Attribute pair;
    Otlp__Value value;
};

static Otlp__Attribute *fill(struct packed_attribute *packed, struct trace_attribute attribute)
{
    *packed = (struct packed_attribute){OTLP__ATTRIBUTE__INIT, OTLP__VALUE__INIT};
    packed->pair.key = (char *)attribute.name;
    packed->pair.value = &packed->value;
    packed->value.kind_case = attribute.text ? OTLP__VALUE__KIND_TEXT : OTLP__VALUE__KIND_NUMBER;
    if (attribute.text)
        packed->value.text = (char *)attribute.text;
    else
        packed->value.number = attribute.number;
    return &packed->pair;
}

static GBytes *pack(const ProtobufCMessage *message)
{
    uint8_t *bytes = g_malloc(protobuf_c_message_get_packed_size(message));
    return g_bytes_new_take(bytes, protobuf_c_message_pack(message, bytes));
}

#define BINARY(array) ((ProtobufCBinaryData){sizeof(array), (uint8_t *)(array)})

GBytes *otlp_pack_span(const struct trace_span *span)
{
    Otlp__Span__Status failure = OTLP__SPAN__STATUS__INIT;
    failure.code = STATUS_ERROR;
    Otlp__Span out = OTLP__SPAN__INIT;
    out.trace_id = BINARY(span->own.trace_id);
    out.span_id = BINARY(span->own.span_id);
    if (trace_has_parent(&span->parent))
        out.parent_span_id = BINARY(span->parent.span_id);
    if (tracestate_is_sound(span_of_text(span->tracestate)))
        out.trace_state = (char *)span->tracestate;
    out.name = (char *)span->name;
    out.kind = (int32_t)span->kind;
    out.start_time_unix_nano = (uint64_t)span->began_at * MILLISECOND_NS;
    out.end_time_unix_nano = (uint64_t)MAX(span->ended_at, span->began_at) * MILLISECOND_NS;
    out.status = span->has_failed ? &failure : NULL;

    struct packed_attribute storage[TRACE_MAX_ATTRIBUTES];
    Otlp__Attribute *attributes[TRACE_MAX_ATTRIBUTES];
    out.attributes = attributes;
    for (size_t i = 0; i < TRACE_MAX_ATTRIBUTES && span->attributes[i].name; i++) {
        struct trace_attribute one = span->attributes[i];
        if (one.text ? *one.text != '\0' : one.number >= 0)
            attributes[out.n_attributes++] = fill(&storage[i], one);
    }
    return pack(&out.base);
}

static GBytes *pack_request(Otlp__Resource *resource, const GPtrArray *spans)
{
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = "hookfleet";
    scope.version = HOOKFLEET_VERSION;
    Otlp__ScopeSpans scoped = OTLP__SCOPE_SPANS__INIT;
    scoped.scope = &scope;
    scoped.n_spans = spans->len;
    scoped.spans = g_new(ProtobufCBinaryData, spans->len);
    for (guint i = 0; i < spans->len; i++)
        scoped.spans[i].data = (uint8_t *)g_bytes_get_data(spans->pdata[i], &scoped.spans[i].len);

    Otlp__ResourceSpans described = OTLP__RESOURCE_SPANS__INIT;
    described.resource = resource;
    described.scope_spans = &scoped;
    Otlp__Request request = OTLP__REQUEST__INIT;
    request.resource_spans = &described;
    GBytes *body = pack(&request.base);
    g_free(scoped.spans);
    return body;
}

GBytes *otlp_pack_request(GHashTable *resource, const GPtrArray *spans)
{
    guint count = g_hash_table_size(resource);
    struct packed_attribute *storage = g_new(struct packed_attribute, count);
    Otlp__Resource out = OTLP__RESOURCE__INIT;
    out.attributes = g_new(Otlp__Attribute *, count);
    GHashTableIter each;
    struct trace_attribute one = {0};
    g_hash_table_iter_init(&each, resource);
    for (; g_hash_table_iter_next(&each, (void **)&one.name, (void **)&one.text);
         out.n_attributes++)
        out.attributes[out.n_attributes] = fill(&storage[out.n_attributes], one);
    GBytes *body = pack_request(&out, spans);
    g_free(out.attributes);
    g_free(storage);
    return body;
}
