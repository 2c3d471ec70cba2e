/* Whether a webhook asks for an event, for the producer and for replays. No I/O. */
#pragma once

#include "common/fields/webhook.h"

/* By its `events` and its `activeFrom`. */
bool webhook_subscribes(const struct webhook *webhook, const char *type, int64_t appended_at);
