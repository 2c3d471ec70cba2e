/* The span of an attempt. Its id follows from the delivery, so nothing is kept while the request is
 * in flight. Both functions take a delivery that does not count the attempt yet. */
#pragma once

#include "common/tracing/context.h"
#include "dispatcher/http/response.h"
#include "dispatcher/task.h"

/* What the endpoint's own spans would lie under. False if the attempt is in no trace. */
bool attempt_span_context(const delivery_t *delivery, struct trace_context *context);

/* Records the span, if it is sampled. */
void attempt_span_end(const struct task *task, const struct response *response, int64_t now);
