/* Asks a cluster where partitions and groups stand, without joining a group or reading a record,
 * so the right to describe them is enough. Each call blocks for a few seconds at most.
 *
 * The admin API's calls about groups are avoided: librdkafka aborts when one outlives its timeout,
 * and crashes when a group's coordinator has moved. */
#pragma once

#include "common/kafka/client.h"

/* Each entry's `offset` goes in as an instant, and comes back as the first offset appended at or
 * after it, or as a negative number if there is none. RD_KAFKA_OFFSET_BEGINNING and
 * RD_KAFKA_OFFSET_END ask for a partition's bounds. */
MUST_CHECK bool offsets_find(rd_kafka_t *client, rd_kafka_topic_partition_list_t *list,
                             GError **error);

/* The same, but a partition that does not exist fails only its own entry, in `err`. */
MUST_CHECK bool offsets_find_each(rd_kafka_t *client, rd_kafka_topic_partition_list_t *list,
                                  GError **error);

/* The commits of the client's group for the partitions, with their metadata; the offset is negative
 * where there is none. The caller destroys the list. */
rd_kafka_topic_partition_list_t *
offsets_committed(rd_kafka_t *client, const rd_kafka_topic_partition_list_t *list, GError **error);

/* Negative unless every broker answers. */
int offsets_count_members(rd_kafka_t *client, const char *group);
