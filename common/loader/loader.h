/* Loads a topic into PostgreSQL, each record once. The position in the topic is stored in the same
 * transaction as the rows, and reading starts from there.
 *
 * One load is gathered while the one before is written, off the loop. A transaction first moves
 * each partition's position from where this process left it. With nothing to write, it does so
 * every few seconds all the same. It can fail in three ways:
 *
 * - PostgreSQL is away. The load is written again until it succeeds; meanwhile the next fills up,
 *   and reading stops.
 * - A position is not where it was left: the database has gone back, as in a failover or a restore;
 *   or it is ahead, after a commit whose answer was lost or another owner's. What has been read of
 *   that partition is dropped, and reading resumes from the stored position.
 * - PostgreSQL refuses a row. Trials find the smallest pieces at fault, which go to the dead topic,
 *   and then the rest is written.
 *
 * For the loop's thread only. */
#pragma once

#include "common/kafka/stage.h"
#include "common/loader/load.h"

struct loader_plan {
    const char *reader; /* names its positions */
    const char *topic;
    const char *need;   /* what the role is said to lack while writes fail; NULL for "PostgreSQL" */
    int64_t gather_for; /* from a load's first record */
    size_t load_bytes; /* a load is sealed at this; writing it takes several times as much memory */
    struct cargo_handler handler;

    /* 0, or how long a load may go on gathering once it has an eighth of `load_bytes`, while
     * records come with no gap of half `gather_for`. */
    int64_t busy_gather_for;

    /* For rows that can be written twice. A commit that no loader made, but an earlier release or
     * an operator's reset, then counts where no position is stored or where it is the earlier. */
    bool heeds_commits;

    /* NULL, or called on the loop when a load has been written, with the time that it took. */
    void (*written)(void *context, int64_t took);
};

struct loader;

/* Copies `plan`, and borrows what it points to. Fills `options`, but for its group and tuning. */
struct loader *loader_new(const struct loader_plan *plan, const struct settings *settings,
                          struct consumer_options *options);

/* `consumer` is the stage's, made with those options. It joins once PostgreSQL has answered. */
void loader_start(struct loader *loader, struct stage *stage, struct consumer *consumer);

/* Call the first after consumer_run() and before stage_close(), and the second after that. */
void loader_stop(struct loader *loader);
void loader_free(struct loader *loader);
