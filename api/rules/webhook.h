/* How a request changes a webhook, and how an answer shows one. No I/O: time is an argument. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/webhook.h"

/* For checking other fields when there is no URL. The name is reserved, and leads nowhere. */
#define WEBHOOK_STAND_IN_URL "https://stand-in.invalid/"

/* A new webhook of the account's, with an id and every default. */
struct webhook *webhook_blank(const char *account, int64_t now);

/* A copy of `old`, whose secrets are open, with a request's members applied. Null restores a
 * default, and MASK keeps a credential. Whatever passes can be delivered. For a new webhook, `old`
 * has only the defaults. */
struct webhook *webhook_change(const struct webhook *old, json_object *changes, GError **error);

/* Readies the body of a PUT to `name`, which is the id or the uid of `old`, or else a new uid: it
 * gains its `uid`, and loses what only an answer has. */
MUST_CHECK bool webhook_settle_put(const struct webhook *old, const char *name, json_object *body,
                                   GError **error);

/* Adds the webhook's members to `out`, without any credential. */
void webhook_show(const struct webhook *webhook, int64_t now, json_object *out);
