/* How a request changes a webhook, and how an answer shows one. No I/O: time is an argument. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/webhook.h"

/* A copy of `old`, whose secrets are open, with a request's members applied. Null restores a
 * default, and MASK keeps a credential. Whatever passes can be delivered. For a new webhook, `old`
 * has only the defaults. */
struct webhook *webhook_change(const struct webhook *old, json_object *changes, GError **error);

/* Adds the webhook's members to `out`, without any credential. */
void webhook_show(const struct webhook *webhook, int64_t now, json_object *out);
