/* Holds an account's keys and links to its `limits`. The operator is not bound. A change is refused
 * only for what it makes worse, so that whatever exists can still be edited. */
#pragma once

#include "api/call.h"
#include "common/fields/webhook.h"

/* Call before `webhook` is stored; `old` is NULL if it is new. It notes the webhook's size in it,
 * and lowers a `maxConcurrency` that the request left to the default. */
MUST_CHECK bool limits_apply(struct call *call, const struct webhook *old, struct webhook *webhook,
                             GError **error);
