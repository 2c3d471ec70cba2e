/* A consumer's membership of its group: the steps of taking partitions and of giving them up. An
 * inner part of consumer.h. */
#pragma once

#include "common/kafka/reading/commits.h"

struct group;

/* Borrows its arguments. `advance` should lead to group_advance(). */
struct group *group_new(const struct member *member, struct assignment *assignment,
                        struct commits *commits, struct callback advance);
void group_free(struct group *group);

void group_on_rebalance(struct group *group, rd_kafka_event_t *event);

/* Gives up every partition, now and as they come. */
void group_leave(struct group *group);

/* Takes the next step of a rebalance or of leaving. True while there is more to do. */
bool group_advance(struct group *group);
