/* Finds where to start reading partitions that a consumer has been offered. Blocks. */
#pragma once

#include "common/kafka/reading/member.h"

/* Each starts at the first of these that it has: the position that the role stored, the group's
 * commit, its copy, the consumer's `start_at`. That is then checked against the partition, if Kafka
 * answers. Returns a list of struct partition, in the order offered, which the caller frees. */
GPtrArray *starts_find(const struct member *member, const rd_kafka_topic_partition_list_t *offered,
                       GError **error);
