/* Shares the dispatcher's sockets and memory among its lanes. No I/O; times are on a steady clock.
 *
 * Lanes take turns. None may hold more than is left free, and the suspect ones together may hold
 * half. A lane that is held back by its own limits or by those shares defers its overflow, so that
 * reading can go on for its neighbours. When the process itself is out of sockets, memory or time,
 * nothing is deferred and reading stops. */
#pragma once

#include "common/rules/retry.h"
#include "dispatcher/lanes/lane.h"

/* Call lanes_review() this often while any lane is busy. */
#define LANES_REVIEW_MS 50

struct lanes_options {
    const struct retry_schedule *schedule;
    int max_sockets;
    size_t max_waiting_bytes;
    size_t max_active_bytes;

    /* Neither may call back into the lanes. A started job must be given to lanes_finish(); a
     * deferred one has left for good. */
    void (*start)(void *context, struct job *job);
    void (*defer)(void *context, struct job *job, struct deferral deferral);
    void *context;
};

struct lanes;
struct lanes *lanes_new(const struct lanes_options *options);
void lanes_free(struct lanes *lanes);

/* The caller owns each lane, and keeps it until lane_is_spent(). */
void lanes_set_limits(struct lanes *lanes, struct lane *lane, struct lane_limits limits,
                      int64_t now);

void lanes_offer(struct lanes *lanes, struct lane *lane, struct job *job, int64_t now);

/* Starts up to `quota` jobs. True if more could start at once. */
bool lanes_start(struct lanes *lanes, int quota, int64_t now);

void lanes_finish(struct lanes *lanes, struct job *job, enum lane_outcome outcome, int64_t now);

/* Notices lanes that have stalled, and defers what they can no longer expect to start soon. */
void lanes_review(struct lanes *lanes, bool saturated, int64_t now);

/* Whether to read more records. */
bool lanes_want_work(const struct lanes *lanes);

/* Whether a lane that has yet to prove itself would find sockets to spare. */
bool lanes_welcome_newcomers(const struct lanes *lanes);

/* How soon lanes_start() or lanes_review() has something to do; -1 if no lane is busy. */
int64_t lanes_next_wake(const struct lanes *lanes, int64_t now);

/* Takes out each waiting job that `wanted` says yes to, and then gives it to `take`. */
void lanes_withdraw(struct lanes *lanes, bool (*wanted)(struct job *job),
                    void (*take)(void *context, struct job *job), int64_t now);

/* The lanes that have jobs, waiting or started. */
const GQueue *lanes_busy(const struct lanes *lanes);

struct lanes_load {
    int active;
    int suspect_active;
    size_t active_bytes;
    size_t suspect_bytes;
    size_t waiting_bytes;
    int waiting_lanes;
};
const struct lanes_load *lanes_load(const struct lanes *lanes);
