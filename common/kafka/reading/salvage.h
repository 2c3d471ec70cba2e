/* Reads a batch that is too large for a consumer's own client once it is decompressed. That client
 * unpacks a whole fetch at once, so its limit must stay low, and it never gets past a batch that is
 * over it. This one fetches a single batch, with a higher limit. An inner part of consumer.h. */
#pragma once

#include "common/kafka/reading/member.h"

/* librdkafka finds the size of a batch by tripling a guess, so a third of this always fits. */
#define SALVAGE_MAX_MB 384

struct salvage;

/* Rings `readable` when it has something. It opens its client when first started. */
struct salvage *salvage_new(const struct member *member, struct bell *readable);

/* Every event that it gave must have been destroyed. */
void salvage_free(struct salvage *salvage);

/* Fetches from the partition's next record, in place of whatever it was fetching. */
void salvage_start(struct salvage *salvage, const struct partition *partition);
void salvage_stop(struct salvage *salvage);

/* A record, an error or NULL, which the caller destroys. */
rd_kafka_event_t *salvage_poll(struct salvage *salvage, bool *ends_batch);
