/* The consumer loop that every role shares. It joins the role's group, hands out records with
 * tickets (partition.h), and commits what is finished four times a second.
 *
 * A partition is given up in three steps, on a rebalance and at shutdown alike: the role is told
 * and settles its tickets; the last commit is made and acknowledged; the partition is handed back.
 * If the group has already moved on without us, only the first step is taken, and the next owner
 * repeats what was not committed.
 *
 * To slow down, a role stops calling consumer_next(): fetching stops once a bounded queue is full.
 * For the loop's thread only. */
#pragma once

#include "common/kafka/client.h"
#include "common/kafka/partition.h"
#include "common/process/loop.h"
#include "common/process/role.h"

struct consumer;

struct consumer_options {
    const char *subscription;  /* a topic, or a pattern that starts with ^ */
    const char *const *tuning; /* as for kafka_configure() */

    /* There may be records. Called again only after consumer_next() has returned false, or after
     * consumer_wake(). */
    struct callback readable;

    /* The role must now release or abandon the partition's tickets, soon, and free its `data`. */
    void (*leaving)(void *context, struct partition *partition);
    void *context;
};

struct record {
    struct ticket *ticket; /* with one hold, which is the caller's */
    struct partition *partition;
    int64_t offset;
    int64_t appended_at;
    struct span key;
    struct span value;
    const rd_kafka_message_t *message;
    rd_kafka_event_t *storage;
};

/* Copies `options`, but not the tuning. */
struct consumer *consumer_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                              const struct consumer_options *options, GError **error);
void consumer_free(struct consumer *consumer);

/* Joins the group. Call it once the role is able to work; more calls do nothing. */
void consumer_join(struct consumer *consumer);

/* Runs the loop until the process is stopping and every partition has been given up. */
void consumer_run(struct consumer *consumer);

/* False if no record is at hand. After true, call record_clear(): a record keeps the whole fetch
 * that it came in alive, so copy what must stay for long. */
bool consumer_next(struct consumer *consumer, struct record *record);

/* Frees the record's bytes, and leaves its ticket alone. */
void record_clear(struct record *record);

/* Has `readable` called on the loop's next turn. */
void consumer_wake(struct consumer *consumer);

/* Of struct partition; borrowed until the loop turns. */
const GPtrArray *consumer_partitions(const struct consumer *consumer);

bool consumer_is_connected(const struct consumer *consumer);

/* Stops or resumes one partition's records. Resuming can take a second. */
void consumer_pause(struct consumer *consumer, struct partition *partition, bool paused);

/* Reads a partition again from a record that it has yielded. None of its tickets may be held. */
void consumer_rewind(struct consumer *consumer, struct partition *partition, int64_t offset);
