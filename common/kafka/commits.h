/* Commits what is finished on a consumer's partitions, one commit at a time. An inner part of
 * consumer.h. */
#pragma once

#include "common/kafka/assignment.h"

struct commits;

/* Borrows its arguments. */
struct commits *commits_new(const struct member *member, struct assignment *assignment);
void commits_free(struct commits *commits);

/* Sends one if anything has changed, none is on its way, and the group can take one. */
void commits_send(struct commits *commits);

/* Returns whether the next commit is already due. */
bool commits_on_answer(struct commits *commits, rd_kafka_event_t *event);

/* Whether Kafka has the last word on every partition that is leaving. */
bool commits_cover_leavers(const struct commits *commits);
