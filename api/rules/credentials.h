/* How a webhook proves who it is to its endpoint: its `auth` and its `tls`. No I/O. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/webhook.h"

/* Finishes `webhook`, which is `old` with `changes` applied and its URL settled. It puts the stored
 * secret in place of a MASK, unless that would take it to another server. */
MUST_CHECK bool credentials_settle(struct webhook *webhook, const struct webhook *old,
                                   json_object *changes, int64_t now, GError **error);
