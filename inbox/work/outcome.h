/* How an attempt at an event or a follow-up ended. */
#pragma once

#include "inbox/live_source.h"

typedef struct outcome {
    char *failure;   /* NULL after success; valid UTF-8 */
    int64_t wait;    /* after a failure, until the next attempt; 0 if it is now dead */
    bool is_put_off; /* the handler was unavailable, so the failure spends no try */
} outcome_t;

/* `failure` is NULL after success. Attempts count from 1. `excuse` is outage_note_call()'s. */
struct outcome outcome_of(const GError *failure, const struct retries *retries, int64_t attempt,
                          int64_t excuse);
void outcome_clear(struct outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome_t, outcome_clear)

/* The wait as a parameter, NULL if there is none. */
struct db_param outcome_wait_param(const struct outcome *outcome);

/* Once it is committed: counts it, logs a failure of `id`, and has the pool back for the retry. */
void outcome_report(const struct outcome *outcome, struct live_source *live, enum source_task task,
                    const char *id);
