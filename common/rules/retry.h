/* What follows an attempt, and how a wait is made of hops through the retry topics. No I/O. */
#pragma once

#include "common/base/clock.h"
#include "proto/records.pb-c.h"

#define RETRY_MAX_WAITS 20
#define RETRY_MAX_TOTAL_MS (7 * DAY_MS)

/* A delivery that has been held back this long in all, without attempts, has expired. */
#define RETRY_MAX_HELD_MS (72 * HOUR_MS)

struct retry_hop {
    int64_t delay;
    char name[16]; /* the end of its topic's name, such as "10s" */
};

/* RETRY_DELAYS. */
struct retry_schedule {
    int64_t waits[RETRY_MAX_WAITS]; /* as listed */
    size_t wait_count;
    struct retry_hop hops[RETRY_MAX_WAITS]; /* each distinct delay, shortest first */
    size_t hop_count;
};

/* The caller frees the result with g_free(). */
struct retry_schedule *retry_schedule_parse(const char *text, GError **error);

/* The index of the hop to take with `remaining` left to wait: the longest that fits, else the
 * shortest. */
size_t retry_next_hop(const struct retry_schedule *schedule, int64_t remaining);

/* A remainder this small is not worth a hop: it comes from clocks and from time between hops. */
int64_t retry_slack(const struct retry_schedule *schedule);

/* When a record may leave a retry topic: just after the topic's delay, or after its due time if
 * that is within the slack. */
int64_t retry_hop_end(const struct retry_schedule *schedule, int64_t appended_at, int64_t delay,
                      int64_t due_at);

enum retry_policy {
    RETRY_STANDARD,
    RETRY_BRIEF,
    RETRY_PERSISTENT
};

/* One webhook's choices. */
struct retry_rules {
    enum retry_policy policy;
    bool honor_retry_after;
    bool has_own_waits;
    size_t wait_count;
    int64_t *waits;
};

struct retry_outcome {
    unsigned number; /* of the attempt, from 1 */
    int http_status; /* 0 if none arrived */
    Hookfleet__V1__AttemptError error;
    int64_t retry_after; /* 0 if the answer had none */
};

struct retry_decision {
    Hookfleet__V1__Status status;
    Hookfleet__V1__Reason reason;
    int64_t wait; /* before the next attempt, if the status is pending */
};

struct retry_decision retry_decide(const struct retry_schedule *schedule,
                                   const struct retry_rules *rules,
                                   const struct retry_outcome *outcome);
