/* Commits what is finished on a consumer's partitions, one commit at a time, and copies that to the
 * positions topic (position_copies.h) every few seconds. An inner part of consumer.h. */
#pragma once

#include "common/kafka/reading/assignment.h"

struct commits;

/* Borrows its arguments. */
struct commits *commits_new(const struct member *member, struct assignment *assignment);
void commits_free(struct commits *commits);

/* Sends one if anything has changed, none is on its way, and the group can take one. */
void commits_send(struct commits *commits);

/* Returns whether the next commit is already due. */
bool commits_on_answer(struct commits *commits, rd_kafka_event_t *event);

/* Kafka has refused the consumer a right, on `topic` or on its group. The role is not ready until a
 * commit, which takes the same rights, goes through, or the refusal is forgotten. */
void commits_on_refusal(struct commits *commits, rd_kafka_resp_err_t refusal, const char *topic);
void commits_forget_refusal(struct commits *commits);

/* Whether Kafka has the last word on every partition that is leaving. */
bool commits_cover_leavers(const struct commits *commits);
