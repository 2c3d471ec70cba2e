/* How a notice (docs/notices.md) is told from other events. It is by its id and its type, which
 * every role has, and the event log too. No I/O. */
#pragma once

#include "common/fields/webhook.h"

#define NOTICE_TYPE_PREFIX "hookfleet.webhook."

/* What a pattern must start with for its webhook to hear of the account's other webhooks. */
#define NOTICE_PATTERN_PREFIX "hookfleet."

/* The event id of the operator's notice, or with `webhook` of the copy for that one's account. The
 * caller frees it. */
char *notice_id(const struct uuid *notice, const struct uuid *webhook);

bool notice_is(const char *id, const char *type);

/* Whether this is an account's copy, and the webhook is its subject or has not asked for such. */
bool notice_is_kept_from(const struct webhook *webhook, const char *id, const char *type);
