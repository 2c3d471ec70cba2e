/* The headers that an event's attributes and its trace add to its request. */
#pragma once

#include "common/rules/delivery.h"
#include "dispatcher/http/endpoint.h"

/* Calls `add` with each line, as libcurl takes it. A header that the webhook or its signature sets
 * outranks an attribute of that name. */
void attribute_headers_add(const struct endpoint *endpoint, const char *attributes,
                           void (*add)(void *context, const char *line), void *context);

/* The same for the trace, if the operator has asked for that. */
void trace_headers_add(const struct endpoint *endpoint, const delivery_t *delivery,
                       void (*add)(void *context, const char *line), void *context);
