/* A lane: the deliveries of one webhook, and what the dispatcher has learnt of its endpoint. Its
 * insides (lane_state.h) are for this folder alone. No I/O; times are on a steady clock. */
#pragma once

#include "common/base/clock.h"

struct lane;

/* A delivery in a lane. Its owner fills in the first group. */
struct job {
    size_t weight;    /* bytes of memory */
    bool has_slot;    /* it was deferred with a turn set aside */
    int64_t held_for; /* since it was first deferred; 0 if it has not been */

    GList link;
    struct lane *lane;
    int64_t since; /* its arrival, and then its start */
};

struct lane_limits {
    int max_concurrency;
    double rate; /* a second; 0 means no limit */
    bool paused; /* nothing starts, and nothing is kept */
    bool unsure; /* nothing starts, but that is about to change */
};

enum lane_outcome {
    LANE_SUCCEEDED,
    LANE_FAILED,
    LANE_OVERLOADED, /* a timeout, or an answer that asks for less */
    LANE_NOT_TRIED,  /* a fault on our side: the job is deferred */
};

/* When a job that its lane does not keep is to come back. */
struct deferral {
    int64_t wait; /* above 0 */
    bool has_slot;
};

enum wait_cause {
    WAIT_BUSY,
    WAIT_RATE,
    WAIT_FAILING,
    WAIT_PAUSED,
    WAIT_FAULT, /* on our side */
    WAIT_CAUSES,
};

/* Free a lane only while it is not busy. */
struct lane *lane_new(void *owner);
void lane_free(struct lane *lane);
void *lane_owner(const struct lane *lane);

/* Whether it has jobs, waiting or started. */
bool lane_is_busy(const struct lane *lane);
bool lane_has_waiting(const struct lane *lane);

/* Why its jobs cannot all start now. */
enum wait_cause lane_wait_cause(const struct lane *lane, int64_t now);

/* Whether it holds and remembers nothing that matters, so that it can be forgotten. */
bool lane_is_spent(const struct lane *lane, int64_t now);

/* Whether an idle lane has learnt nothing that one answer would not teach a new one. */
bool lane_is_plain(const struct lane *lane, int64_t now);
