/* Gives the dispatcher's lanes their turns. No I/O; times are on a steady clock.
 *
 * Accounts take turns, and within each its lanes do, under the limits of capacity.h. What a lane
 * cannot keep (parking.h) is parked, so that reading can go on for its neighbours. Reading stops
 * only while accounts that are within their shares wait for the process itself. */
#pragma once

#include "dispatcher/lanes/lane.h"
#include "dispatcher/lanes/share.h"

/* Call lanes_review() this often while any lane is busy. */
#define LANES_REVIEW_MS 50

struct lanes_options {
    int max_sockets;
    size_t max_waiting_bytes;  /* of jobs from the topic */
    size_t max_recalled_bytes; /* of those from the backlog */
    size_t max_active_bytes;

    /* Neither may call back into the lanes. A started job must be given to lanes_finish(); a
     * parked one has left for good. */
    void (*start)(void *context, struct job *job);
    void (*park)(void *context, struct job *job, enum wait_cause cause);
    void *context;
};

struct lanes;
struct lanes *lanes_new(const struct lanes_options *options);
void lanes_free(struct lanes *lanes);

/* The caller owns each lane, and keeps it until lane_is_spent(). */
void lanes_set_account(struct lanes *lanes, struct lane *lane, const char *account, int64_t now);
void lanes_set_limits(struct lanes *lanes, struct lane *lane, struct lane_limits limits,
                      int64_t now);

void lanes_offer(struct lanes *lanes, struct lane *lane, struct job *job, int64_t now);

/* Starts up to `quota` jobs. True if more could start at once. */
bool lanes_start(struct lanes *lanes, int quota, int64_t now);

void lanes_finish(struct lanes *lanes, struct job *job, enum lane_outcome outcome, int64_t now);

struct lanes_news {
    unsigned accounts;    /* in the fleet */
    bool saturated;       /* the process spends much of its time on requests */
    bool backlog_is_away; /* PostgreSQL is */
};

/* Notices lanes that have stalled, and parks what they can no longer expect to start soon. */
void lanes_review(struct lanes *lanes, struct lanes_news news, int64_t now);

/* Whether to read more records. */
bool lanes_want_work(const struct lanes *lanes);

/* Whether the last job from the topic was part of one account's flood, which is best read through
 * at speed. */
bool lanes_are_flooded(const struct lanes *lanes);

/* Begins a round of recalls from the backlog, once the jobs of the last have been offered. Returns
 * the most bytes that it may bring. */
size_t lanes_begin_recall(struct lanes *lanes);

/* How many of `count` jobs, each of about `weight`, the lane may recall in this round. */
int lanes_grant_recall(struct lanes *lanes, const struct lane *lane, int count, size_t weight,
                       int64_t now);

/* Whether a lane that has yet to prove itself would find sockets to spare. */
bool lanes_welcome_newcomers(const struct lanes *lanes);

/* How soon lanes_start() or lanes_review() has something to do; -1 if no lane is busy. */
int64_t lanes_next_wake(const struct lanes *lanes, int64_t now);

/* Takes out each waiting job that `wanted` says yes to, and then gives it to `take`. */
void lanes_withdraw(struct lanes *lanes, bool (*wanted)(struct job *job),
                    void (*take)(void *context, struct job *job), int64_t now);

/* The lanes that have jobs, waiting or started. */
const GQueue *lanes_busy(const struct lanes *lanes);

const struct usage *lanes_load(const struct lanes *lanes);
