/* The table of routes. proto/openapi.yaml describes the same ones. */
#pragma once

#include "api/call.h"

/* Sets the call's route and ids, or refuses with 404 or 405. */
MUST_CHECK bool router_match(struct call *call, GError **error);
