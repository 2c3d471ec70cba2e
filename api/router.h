/* The table of routes. proto/openapi.yaml describes the same ones. */
#pragma once

#include "api/call.h"

/* NULL if there is none for the request's method and path. */
const struct route *router_find(const struct http_request *request);

/* Sets the call's route and ids, or refuses with 404 or 405. */
MUST_CHECK bool router_match(struct call *call, GError **error);
