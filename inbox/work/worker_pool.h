/* A pool is a few threads that repeat one step. While steps find work the pool keeps going; when
 * none does, a single worker looks again after an interval, or when the pool is woken. */
#pragma once

#include "common/db/db.h"
#include "common/http/client.h"
#include "common/process/settings.h"

struct worker_pool;

/* What one thread works with. Connections open on first use. */
struct worker {
    struct worker_pool *pool;
    struct db *db;
    struct db *side_db; /* for what must commit while `db` is in a transaction */
    struct http_client *handler_client;
    struct http_client *remote_client; /* through any proxy */
};

/* Returns whether it did some work. An error is logged, and the step is tried again later. */
typedef bool (*worker_pool_step)(void *context, struct worker *worker, GError **error);

struct worker_pool_plan {
    const char *source; /* these two are for the log */
    const char *task;
    unsigned size;
    int64_t interval;
    int64_t longest_statement;
    worker_pool_step step;
    void *context;
};

/* A pool can be woken from its making, but works only once it is started. */
struct worker_pool *worker_pool_new(const struct worker_pool_plan *plan,
                                    const struct settings *settings);
void worker_pool_start(struct worker_pool *pool);

/* Has one worker take a step after `delay`. Of several delayed wakes only the earliest is kept,
 * and the interval serves the rest. Safe from any thread. */
void worker_pool_wake(struct worker_pool *pool, int64_t delay);

/* Call once the process is stopping. Waits for the steps in hand; the pool can still be woken. */
void worker_pool_stop(struct worker_pool *pool);
void worker_pool_free(struct worker_pool *pool);
