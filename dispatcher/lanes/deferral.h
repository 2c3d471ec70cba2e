/* Which jobs a lane keeps in memory, and when those that it defers to the retry topics are to come
 * back. No I/O.
 *
 * Up to a horizon, each deferred job gets the lane's next free turn, a slot, and so they return at
 * the pace that the lane can take. The rest wait one horizon and are looked at again. The horizon
 * grows with the age and the size of the backlog: a short one would cost Kafka traffic, and a long
 * one makes an endpoint that has recovered wait. */
#pragma once

#include "common/rules/retry.h"
#include "dispatcher/lanes/lane_state.h"

/* Passed only behind a rate limit, where the time to drain is known. */
#define HORIZON_MAX_MS (10 * MINUTE_MS)

/* How things stand outside the lane. */
struct surroundings {
    const struct retry_schedule *schedule;
    bool over_share;            /* memory is short, and this lane holds more than its part */
    bool saturated;             /* the process spends much of its time on requests */
    int64_t suspects_still_for; /* since a suspect lane last started a job */
    int unanswered_lanes;       /* that have work waiting: see lane_is_unanswered() */
    int64_t now;
};

/* Notes a job that has come to the lane. */
void deferral_note_arrival(struct lane *lane, const struct job *job, int64_t now);

/* Whether a lane that cannot start its jobs now should keep the last in its queue. The test is
 * stricter for a job that `is_new` than for one that was kept before. */
bool deferral_keeps_last(const struct lane *lane, bool is_new, const struct surroundings *around);

/* Whether a job has waited in memory so long that it holds the committed offset too far back. */
bool deferral_is_stale(const struct job *job, const struct surroundings *around);

/* Books the return of a job that is no longer in the lane's queue. */
struct deferral deferral_book(struct lane *lane, const struct job *job, bool may_have_slot,
                              const struct surroundings *around);
