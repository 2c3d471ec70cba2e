/* W3C Trace Context, and which traces are sampled. No I/O. */
#pragma once

#include "common/base/uuid.h"

#define TRACEPARENT "traceparent"
#define TRACESTATE "tracestate"
#define TRACESTATE_MAX_BYTES 512

struct trace_context {
    uint8_t trace_id[16];
    uint8_t span_id[8]; /* zeros above a root span */
    bool is_sampled;
};

struct traceparent {
    char text[56];
};

/* False for a value that is absent or malformed, which W3C has a reader ignore. */
bool traceparent_parse(struct span text, struct trace_context *context);
struct traceparent traceparent_format(const struct trace_context *context);

/* Whether it is there, and fit to pass on as a header. */
bool tracestate_is_sound(struct span text);

/* What an event's next span lies under. An event with no `traceparent` has its trace's id from its
 * body's, so that every role samples it alike with nothing carried between them. */
struct trace_context trace_context_of(struct span traceparent, const struct uuid *body_id);

bool trace_has_parent(const struct trace_context *context);

/* The context of a sampled span under `parent`, with its id taken from `unique`. */
struct trace_context trace_child(const struct trace_context *parent, struct uuid unique);

struct sampler {
    double ratio;
    bool follows_parent; /* the ratio is then for roots alone */
};

bool sampler_takes(struct sampler sampler, const struct trace_context *parent);
