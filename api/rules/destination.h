/* Where a webhook's requests go, and the credentials that go with them: its URL and its custom
 * headers. Each function finishes `webhook`, which is `old` with `changes` applied. No I/O. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/webhook.h"

/* Parts the URL from its credentials, and lets no stored credential follow it to another server. */
MUST_CHECK bool destination_settle_url(struct webhook *webhook, const struct webhook *old,
                                       json_object *changes, GError **error);

/* Puts the stored value in place of each MASK. */
MUST_CHECK bool destination_settle_headers(struct webhook *webhook, const struct webhook *old,
                                           json_object *changes, GError **error);
