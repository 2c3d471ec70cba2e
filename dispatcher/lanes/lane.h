/* A lane: the deliveries of one webhook, and what the dispatcher has learnt of its endpoint. Its
 * insides (lane_state.h) are for this folder alone. No I/O; times are on a steady clock. */
#pragma once

#include "dispatcher/lanes/job.h"

/* Give it an account with lanes_set_account() before any other use. Free it only while it is not
 * busy, and before the lanes. */
struct lane *lane_new(void *owner);
void lane_free(struct lane *lane);
void *lane_owner(const struct lane *lane);
const struct lane_limits *lane_limits(const struct lane *lane);

/* Whether it has jobs, waiting or started. */
bool lane_is_busy(const struct lane *lane);
bool lane_has_waiting(const struct lane *lane);

/* A lane with a backlog is neither spent nor plain. */
void lane_set_backlog(struct lane *lane, bool has_backlog);

/* Says why a job is about to finish as LANE_NOT_TRIED. The lane keeps a copy until one is tried. */
void lane_note_fault(struct lane *lane, const char *why, int64_t now);
const char *lane_fault(const struct lane *lane); /* or NULL */

/* Why its jobs cannot all start now. */
enum wait_cause lane_wait_cause(const struct lane *lane, int64_t now);

/* How many jobs from its backlog it could use now. */
int lane_appetite(const struct lane *lane, int64_t now);

/* Whether it holds and remembers nothing that matters, so that it can be forgotten. */
bool lane_is_spent(const struct lane *lane, int64_t now);

/* Whether an idle lane has learnt nothing that one answer would not teach a new one. */
bool lane_is_plain(const struct lane *lane);

/* The rest is for this folder. */

/* The job that would start next, or NULL. */
struct job *lane_next_job(const struct lane *lane);

bool lane_has_room(const struct lane *lane);

/* How long the rate limit still holds it back. */
int64_t lane_pace_wait(const struct lane *lane, int64_t now);

void lane_note_start(struct lane *lane, const struct job *job, int64_t now);
void lane_note_outcome(struct lane *lane, enum lane_outcome outcome, int64_t duration, int64_t now);

/* Whether a job finished just now, as its pace goes. */
bool lane_is_moving(const struct lane *lane, int64_t now);

/* Whether its sockets may be held for long, so that they count against the failing lanes' half. */
bool lane_is_suspect(const struct lane *lane, int64_t now);

/* How long the last of its jobs from the topic can expect to wait. */
double lane_longest_wait(const struct lane *lane, int64_t now);
