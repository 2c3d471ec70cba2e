/* Which line of an ordered webhook a delivery stands in. A line is named by a hash of its key, so
 * two keys may share one, which only makes their order stricter. Hashes are stored: never change
 * them. No I/O. */
#pragma once

#include "common/fields/webhook.h"
#include "common/selectors/selector.h"

/* The line of a webhook that orders `all`, and of replayed events whose key is no longer known. */
#define LINE_OF_ALL 0

/* 0 only for an empty key, which counts as none. */
int64_t line_hash(struct span key);

/* `key_hash` is that of the event's Kafka key. An event with no key gets a line of its own. If the
 * event has no `header` function, as in a replay, its headers are unknown. */
int64_t line_choose(const struct webhook *webhook, const struct event_parts *event,
                    int64_t key_hash, const struct uuid *delivery);
