#pragma once

#include "api/call.h"

/* Runs the call's route. If that has an `action` and has made no audit entry, this makes one. */
MUST_CHECK bool audited_route_run(struct call *call, GError **error);
