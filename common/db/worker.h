/* A thread with a PostgreSQL connection, which does a loop's jobs one after another, so that the
 * loop never waits for the database. For the loop's thread only. */
#pragma once

#include "common/db/db.h"
#include "common/process/loop.h"

struct db_job {
    /* Runs on the worker's thread. What it changes is its alone until `done` is called. */
    bool (*run)(void *context, struct db *db, GError **error);

    /* Runs on the loop, and may submit more. `error` is NULL after success, and is borrowed. */
    void (*done)(void *context, const GError *error);
    void *context;
};

struct db_worker;

/* `timeout` is as for db_new(). */
struct db_worker *db_worker_new(uv_loop_t *loop, const char *url, int64_t timeout);

/* Waits for the job that is running, drops the others, and calls no `done`. The loop must not turn
 * again. */
void db_worker_free(struct db_worker *worker);

void db_worker_submit(struct db_worker *worker, struct db_job job);

/* Whether `done` has been called for every job. */
bool db_worker_is_idle(const struct db_worker *worker);
