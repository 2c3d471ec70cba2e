/* What users and the database call each cause of waiting. */
#pragma once

#include "dispatcher/lanes/job.h"

/* A value of hookfleet.wait_cause, and of the API's `waitingFor`. */
static inline const char *wait_cause_name(enum wait_cause cause)
{
    static const char *const names[WAIT_CAUSES] = {
        [WAIT_BUSY] = "endpoint", [WAIT_RATE] = "rate",   [WAIT_FAILING] = "endpoint",
        [WAIT_PAUSED] = "pause",  [WAIT_FAULT] = "fleet", [WAIT_SHARE] = "share",
        [WAIT_ORDER] = "order",
    };
    return names[cause];
}

/* A dispatcher's backlogs, by cause. */
struct backlog_tally {
    int64_t count[WAIT_CAUSES];
    int64_t oldest_at[WAIT_CAUSES]; /* 0 if there are none */
};

static inline void backlog_tally_add(struct backlog_tally *tally, enum wait_cause cause,
                                     int64_t count, int64_t oldest_at)
{
    if (count > 0 && (tally->count[cause] <= 0 || oldest_at < tally->oldest_at[cause]))
        tally->oldest_at[cause] = oldest_at;
    tally->count[cause] += count;
}
