/* What a consumer (consumer.h) is made from. */
#pragma once

#include "common/kafka/reading/record.h"
#include "common/kafka/writing/writer.h"

/* Values of `start_at`, beside an instant. */
#define START_AT_ZERO 0 /* the oldest record, and those that have expired count as lost */
#define START_AT_EARLIEST RD_KAFKA_OFFSET_BEGINNING
#define START_AT_LATEST RD_KAFKA_OFFSET_END

struct stage;

struct consumer_options {
    const char *subscription;  /* a topic, or a pattern that starts with ^ */
    const char *const *tuning; /* as for kafka_configure() */
    const char *group;         /* without the prefix; NULL for the role's name */
    int64_t start_at;          /* on a partition where the group has no position at all */
    int64_t skips_to;          /* 0, or an instant before which no record is of any use */

    /* NULL, or how to reach topics that are not the fleet's, on any cluster. Those need not exist
     * yet, so the role itself calls role_started(). */
    const struct settings *cluster;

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
