/* Spans in OTLP's protobuf encoding. No I/O. */
#pragma once

#include "common/tracing/context.h"

#define TRACE_MAX_ATTRIBUTES 12

/* By OTLP's numbers. */
enum trace_span_kind {
    TRACE_CLIENT = 3,
    TRACE_CONSUMER = 5,
};

/* It is a number if it has no text. One with an empty text, or a negative number, is left out. */
struct trace_attribute {
    const char *name;
    const char *text;
    int64_t number;
};

/* All of it is borrowed. */
struct trace_span {
    const char *name;
    enum trace_span_kind kind;
    struct trace_context parent;
    struct trace_context own;
    const char *tracestate;
    int64_t began_at;
    int64_t ended_at;
    bool has_failed;
    struct trace_attribute attributes[TRACE_MAX_ATTRIBUTES];
};

GBytes *otlp_pack_span(const struct trace_span *span);

/* A request's body. `spans` holds what the function above made, and `resource` texts by name. */
GBytes *otlp_pack_request(GHashTable *resource, const GPtrArray *spans);
