/* Kafka forgets a group's commits when the group has been away for a week, just when its records
 * begin to expire. So each commit also has a copy on the positions topic, which is compacted and
 * forgets nothing.
 *
 * The stored form is the key "GROUP TOPIC PARTITION" and the value "OFFSET METADATA". */
#pragma once

#include "common/kafka/client.h"

/* The caller frees each. */
char *position_copy_key(const char *group, const char *topic, int partition);
char *position_copy_value(int64_t offset, const char *metadata);

/* Gives each of a group's `commits` that has no offset the offset and metadata of its copy, if it
 * has one. Blocks while it reads the topic. */
MUST_CHECK bool position_copies_restore(const struct settings *settings, const char *group,
                                        rd_kafka_topic_partition_list_t *commits, GError **error);
