/* Idempotency-Key on POSTs, and on the other routes that ask for it.
 *
 * The key is claimed in the route's own transaction, so the answer is stored exactly when the
 * change is made. A second request with the key waits on the claim and then finds the answer. A
 * refusal rolls the claim back. */
#pragma once

#include "api/call.h"

/* Runs the call's route, unless its answer is stored already. */
MUST_CHECK bool idempotency_handle(struct call *call, GError **error);
