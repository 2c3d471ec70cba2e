/* Which jobs a lane keeps in memory, and which it parks in the backlog. No I/O.
 *
 * A lane keeps what it can start within a few seconds, as far as its account's share of memory
 * goes. While the backlog cannot be read, a parked job would wait for that too, so then a lane
 * keeps more, and parks only for reasons of its own. */
#pragma once

#include "dispatcher/lanes/job.h"

/* How things stand outside the lane. */
struct surroundings {
    size_t waiting_bytes; /* of all lanes */
    int waiting_lanes;
    size_t max_waiting_bytes;
    size_t account_allowance;   /* of those bytes, for this lane's account */
    bool saturated;             /* the process spends much of its time on requests */
    bool backlog_is_away;       /* PostgreSQL is */
    int64_t suspects_still_for; /* since a suspect lane last started a job */
    int64_t now;
};

/* Whether the lane's account holds more than its allowance, and this lane is to make room. */
bool parking_is_over_share(const struct lane *lane, const struct surroundings *around);

/* A job that the lane should not keep, or NULL. The test is stricter for its last job while that
 * `is_new` than once it has been kept. */
struct job *parking_choose(const struct lane *lane, bool is_new, const struct surroundings *around);
