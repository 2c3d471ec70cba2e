/* A webhook's signature scheme, its secret, and the secret's rotation. No I/O. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/webhook.h"

/* Finishes `webhook`, which is `old` with `changes` applied: it gets a secret that its scheme can
 * use. */
MUST_CHECK bool signing_settle(struct webhook *webhook, const struct webhook *old,
                               json_object *changes, GError **error);

/* A copy of `old` with a request to rotate its secret applied. */
struct webhook *signing_rotate(const struct webhook *old, json_object *request, int64_t now,
                               GError **error);

/* Removes from a request the members that apply to `hmac` alone. */
void signing_drop_options(json_object *request);

/* Adds to the table's fields in `out` what follows from the scheme. */
void signing_show(const struct webhook *webhook, int64_t now, json_object *out);

/* Adds `secret`: what the receiver needs. */
void signing_show_secret(const struct webhook *webhook, json_object *out);
