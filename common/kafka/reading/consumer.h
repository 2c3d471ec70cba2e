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

#include "common/kafka/reading/partition.h"
#include "common/kafka/writing/writer.h"

/* Values of `start_at`, beside an instant. */
#define START_AT_ZERO 0 /* the oldest record, and those that have expired count as lost */
#define START_AT_EARLIEST RD_KAFKA_OFFSET_BEGINNING
#define START_AT_LATEST RD_KAFKA_OFFSET_END

struct consumer;
struct stage;

struct consumer_options {
    const char *subscription;       /* a topic, or a pattern that starts with ^ */
    const char *const *tuning;      /* as for kafka_configure() */
    const char *group;              /* without the prefix; NULL for the role's name */
    const struct settings *cluster; /* only its brokers and Kafka config; NULL for the fleet's */
    int64_t start_at;               /* on a partition where the group has no position at all */

    /* There may be records. Called again only after consumer_next() has returned false, or after
     * consumer_wake(). */
    struct callback readable;

    /* The role must now release or abandon the partition's tickets, soon, and free its `data`. */
    void (*leaving)(void *context, struct partition *partition);

    /* NULL, or for a role that stores partition_position() together with the work done up to it.
     * Asked for each partition that is about to be taken, on another thread, so it may block for a
     * few seconds; it is asked again after a failure. `position` comes in as the group's commit or
     * its copy, with OFFSET_NONE if there is none, and reading starts at whatever is left there. */
    bool (*stored_position)(void *context, const char *topic, int partition,
                            struct position *position, GError **error);
    void *context;
};

struct record {
    struct ticket *ticket; /* with one hold, which is the caller's */
    struct partition *partition;
    int64_t offset;
    int64_t appended_at;
    struct span key;
    struct span value;
    const rd_kafka_message_t *message; /* NULL only in one that the consumer itself rejects */
    rd_kafka_event_t *storage;
};

/* What a consumer borrows from its role's stage (stage.h), which is where roles get theirs. */
struct consumer_host {
    uv_loop_t *loop;
    struct role *role;
    const struct settings *settings;
    struct writer *writer; /* for the copies of its commits (position_copies.h) */
    struct topic_watch *topics;
    void (*reject)(struct stage *stage, const struct record *record, const char *reason);
    struct stage *stage;
};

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

/* Reads on from a position that the role stored, as when its database has gone back. The partition
 * leaves, with a call of `leaving` before this returns, and another takes its place in
 * consumer_partitions(). Does nothing to one that is leaving already. */
void consumer_resume_at(struct consumer *consumer, struct partition *partition,
                        struct position position);
