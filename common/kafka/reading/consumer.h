/* The consumer loop that every role shares. It joins a group, hands out records with tickets
 * (partition.h), and commits what is finished four times a second. A role may run several on its
 * loop, each in a group of its own.
 *
 * A partition is given up in three steps, on a rebalance and at shutdown alike: the role is told
 * and settles its tickets; the last commit is made and acknowledged; the partition is handed back.
 * If the group has already moved on without us, only the first step is taken, and the next owner
 * repeats what was not committed.
 *
 * Every position is checked against its partition (position.h), before reading starts and every few
 * seconds after. If the topic was made anew, the role sees the partition leave and another take its
 * place, which starts at the new topic's first record. Records that were read from the new topic
 * before that came to light are read again.
 *
 * To slow down, a role stops calling consumer_next(): fetching stops once a bounded queue is full.
 * For the loop's thread only. */
#pragma once

#include "common/kafka/reading/consumer_options.h"

struct consumer;

/* Copies `host` and `options`. */
struct consumer *consumer_new(const struct consumer_host *host,
                              const struct consumer_options *options, GError **error);
void consumer_free(struct consumer *consumer);

/* Joins the group. Call it once the role is able to work; more calls do nothing. */
void consumer_join(struct consumer *consumer);

/* Runs the loop until the process is stopping and every partition has been given up. A role with
 * several consumers calls it for each in turn. */
void consumer_run(struct consumer *consumer);

/* False if no record is at hand. After true, call record_clear(): a record keeps the whole fetch
 * that it came in alive, so copy what must stay for long. */
bool consumer_next(struct consumer *consumer, struct record *record);

/* Has `readable` called on the loop's next turn. */
void consumer_wake(struct consumer *consumer);

/* Of struct partition; borrowed until the loop turns. */
const GPtrArray *consumer_partitions(const struct consumer *consumer);

bool consumer_is_connected(const struct consumer *consumer);

/* Stops or resumes one partition's records. Resuming can take a second. */
void consumer_pause(struct consumer *consumer, struct partition *partition, bool paused);

/* Reads a partition again from a record that it has yielded. None of its tickets may be held. */
void consumer_rewind(struct consumer *consumer, struct partition *partition, int64_t offset);

/* Reads on from a position that the role stored, as when its database has gone back. The partition
 * leaves, with a call of `leaving` before this returns, and another takes its place in
 * consumer_partitions(). Does nothing to one that is leaving already. */
void consumer_resume_at(struct consumer *consumer, struct partition *partition,
                        struct position position);
