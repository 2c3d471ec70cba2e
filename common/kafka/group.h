/* A consumer's membership of its group: the partitions that it owns, their commits, and the steps
 * of taking and giving them up. The inner half of consumer.h. */
#pragma once

#include "common/kafka/consumer.h"
#include "common/kafka/rejoin.h"

struct group;

/* Partitions feed `records`; rebalances and the answers to commits come on `events`. Borrows all
 * its arguments. */
struct group *group_new(rd_kafka_t *client, rd_kafka_queue_t *events, rd_kafka_queue_t *records,
                        struct rejoin *rejoin, struct role *role,
                        const struct consumer_options *options);
void group_free(struct group *group);

const GPtrArray *group_partitions(const struct group *group);
struct partition *group_find(struct group *group, const char *topic, int number);

void group_on_rebalance(struct group *group, rd_kafka_event_t *event);
/* Returns whether the next commit is already due. */
bool group_on_commit(struct group *group, rd_kafka_event_t *event);

/* Sends a commit if anything has changed, none is on its way, and the group can take one. */
void group_commit(struct group *group);

/* Gives up every partition, now and as they come. */
void group_leave(struct group *group);

/* Takes the next step of a rebalance or of leaving. True while there is more to do. */
bool group_advance(struct group *group);

void group_pause(struct group *group, struct partition *partition, bool paused);
