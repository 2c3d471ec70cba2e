/* The headers that an event's attributes add to its request. */
#pragma once

#include "dispatcher/http/endpoint.h"

/* Calls `add` with each line, as libcurl takes it. A header that the webhook or its signature sets
 * outranks an attribute of that name. */
void attribute_headers_add(const struct endpoint *endpoint, const char *attributes,
                           void (*add)(void *context, const char *line), void *context);
