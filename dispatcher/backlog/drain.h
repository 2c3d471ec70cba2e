/* Decides what a dispatcher reads from the backlog and deletes from it, a round (round.h) at a
 * time. No I/O.
 *
 * A webhook's backlog is drained by whoever owns its partition of the deliveries topic. Its rows
 * are read a page at a time, when its lane has room. A row is then in hand: it is not read again,
 * and it holds the partition, as a ticket does. It leaves the hand when it has been deleted, which
 * is after all that follows from it is durable, or when it is given back untried.
 *
 * What can go wrong:
 * - A round fails, having deleted its rows or not. They are deleted again. If their partition is
 *   leaving they stop holding it, and its next owner may repeat them.
 * - A row is committed behind the cursor. Reading starts again from the oldest whenever it reaches
 *   the end, and every few seconds.
 * - Two dispatchers own a partition, as when one was frozen. Both may try a row, and one's
 *   deletions upset the other's counts until it next reads them all.
 * - The database goes back. Deleted rows return and are tried again. */
#pragma once

#include "common/kafka/reading/partition.h"
#include "dispatcher/backlog/causes.h"
#include "dispatcher/backlog/round.h"
#include "dispatcher/lanes/lanes.h"

/* Call drain_plan() this often while there are backlogs, and at the second pace otherwise. */
#define DRAIN_TICK_MS 100
#define DRAIN_IDLE_MS 400

struct row;

struct drain_host {
    struct lanes *lanes;

    /* The webhook's partition, if this process has it and it is not leaving; else NULL. */
    struct partition *(*partition_of)(void *context, const struct uuid *webhook);

    /* The webhook's lane, with its limits up to date. */
    struct lane *(*lane_of)(void *context, const struct uuid *webhook);

    /* Takes a row, with one hold on it. The record is borrowed. */
    void (*take)(void *context, struct row *row, struct span record, bool has_expired);
    void *context;
};

/* The time by both clocks. */
struct moment {
    int64_t steady;
    int64_t wall;
};

struct drain;

/* Copies `host`. Freeing it frees the rows in hand. */
struct drain *drain_new(const struct drain_host *host);
void drain_free(struct drain *drain);

/* Call these when partitions have come or gone, and when webhooks may have changed. */
void drain_note_partitions(struct drain *drain);
void drain_refresh(struct drain *drain);

/* Fills in a fresh round, and says whether it is worth making. If so, call one of the next two
 * before planning again. */
bool drain_plan(struct drain *drain, struct round *round, struct moment now);
void drain_succeed(struct drain *drain, const struct round *round, struct moment now);
void drain_fail(struct drain *drain);

bool drain_is_idle(const struct drain *drain);

/* As of the last plan. */
const struct backlog_tally *drain_tally(const struct drain *drain);

/* Each takes a `struct row`. When the last hold is released, the row is to be deleted. */
void row_hold(void *row);
void row_release(void *row);

/* Releases the only hold, and leaves the row in the backlog. */
void row_give_back(struct row *row);

struct partition *row_partition(const struct row *row);
