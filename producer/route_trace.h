/* An event's trace while it is routed: the span of the routing, if that is sampled, and the context
 * that its deliveries carry. */
#pragma once

#include "common/kafka/reading/consumer.h"
#include "common/rules/delivery.h"

struct route_trace;

/* Sets the trace fields of `common`, which then borrows from the result. NULL if there is nothing
 * to record or carry. Give it to route_trace_end(), or to g_free() if the routing is abandoned. */
struct route_trace *route_trace_begin(const struct record *record, const struct uuid *body_id,
                                      delivery_t *common);

/* Records the span, and frees the trace, which may be NULL. */
void route_trace_end(struct route_trace *trace, const char *account, const delivery_t *common,
                     unsigned deliveries);
