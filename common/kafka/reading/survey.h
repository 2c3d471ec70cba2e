/* Holds positions (position.h) against the partitions that they were taken from. It blocks for a
 * few seconds at most, and needs only the right to describe the topics. */
#pragma once

#include "common/kafka/client.h"
#include "common/kafka/reading/partition.h"

struct surveyed {
    const char *topic;
    int partition;
    struct position read_to; /* its landmark comes back moved up, if it holds */
    int64_t last_time;       /* of the last record read; 0 if the landmark need not move */
    bool answered;
    int64_t diverges_at; /* the answer, as position_diverges_at() gives it */
};

/* Borrows the topic's name. */
struct surveyed partition_to_survey(const struct partition *partition);

/* `partitions` holds struct surveyed. One that does not exist goes unanswered, and they all do
 * while one has no leader. */
void survey(rd_kafka_t *client, GArray *partitions);
