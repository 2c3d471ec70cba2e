/* The process's spans (docs/traces.md). Between the start and the finish it is safe from any
 * thread. Without a collector, nothing is sampled. */
#pragma once

#include "common/process/settings.h"
#include "common/tracing/otlp.h"

/* A mistake in the variables is logged, and leaves spans off. It stops no role, since a platform
 * may set them for every process, in forms that are meant for others. */
void tracing_start(const struct settings *settings);
void tracing_finish(void);

/* Whether a span under `parent` is to be recorded. */
bool tracing_samples(const struct trace_context *parent);

/* For a span that was sampled. Copies it, and never waits. */
void tracing_record(const struct trace_span *span);

/* Whether endpoints get an event's trace headers. */
bool tracing_is_sent_on(void);
