/* An account's part of the dispatcher: what its lanes hold together, and its place in the lines
 * where accounts take turns. For this folder and its tests. No I/O. */
#pragma once

#include "common/base/clock.h"

/* What a lane, an account or the whole process holds. */
struct usage {
    int active;
    int suspect_active;
    size_t active_bytes;
    size_t suspect_bytes;
    size_t waiting_bytes; /* of jobs from the topic */
    int waiting_lanes;    /* that have such jobs */
    size_t recalled_bytes;
};

/* With a sign of -1, takes it out. */
void usage_add(struct usage *total, const struct usage *part, int sign);

/* Bytes read from the topic, of which half are forgotten in each era. Eras go by bytes and not by
 * time, so that a flood shows however slowly it is being sent. */
struct intake {
    uint64_t bytes;
    int64_t era;
};

void intake_add(struct intake *intake, size_t bytes, int64_t era);
uint64_t intake_at(const struct intake *intake, int64_t era);

enum line {
    LINE_READY,   /* can start a job as soon as the process can */
    LINE_STARVED, /* suspects that wait for room in their half */
    LINES,
    LINE_NONE = LINES,
};

struct share {
    struct usage usage;
    struct intake intake;
    int64_t crowded_at; /* when it last parked a job for being over its share */

    uint64_t recall; /* the round of recalls that `promised` belongs to */
    size_t promised;

    GQueue lanes[LINES];
    GList turn[LINES]; /* in the process's line while it has lanes in its own */

    GHashTable *table;
    int members;
    char account[];
};

/* The account's share in `table`, which is keyed by text and owns nothing. It lasts until each
 * caller has left. */
struct share *share_join(GHashTable *table, const char *account);
void share_leave(struct share *share);

/* Each keeps `accounts`, the process's line, to those that have lanes in theirs. */
void share_enqueue(struct share *share, enum line line, GList *lane, GQueue *accounts);
void share_dequeue(struct share *share, enum line line, GList *lane, GQueue *accounts);

/* Whether an account that holds `own` of a pool must leave the rest to others. The last eighth is
 * for those that hold less than an eighth. */
bool share_is_used_up(size_t own, size_t used, size_t pool);
