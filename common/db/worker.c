#include "common/db/worker.h"

#include "common/base/log.h"

struct db_worker {
    struct db *db;
    const char *role;
    GThread *thread;
    GAsyncQueue *waiting; /* of entries; the worker itself tells the thread to end */
    GAsyncQueue *finished;
    struct bell *bell;
    unsigned unreported;
};

struct entry {
    struct db_job job;
    GError *error;
};

static void entry_free(void *context)
{
    struct entry *entry = context;
    g_clear_error(&entry->error);
    g_free(entry);
}

static void *work(void *context)
{
    struct db_worker *worker = context;
    log_set_role(worker->role);
    for (void *next; (next = g_async_queue_pop(worker->waiting)) != worker;) {
        struct entry *entry = next;
        bool succeeded = entry->job.run(entry->job.context, worker->db, &entry->error);
        g_assert(succeeded == !entry->error);
        g_async_queue_push(worker->finished, entry);
        bell_ring(worker->bell);
    }
    return NULL;
}

/* Leaves the jobs that these submit to a later turn, or the loop might never get one. */
static void report(void *context)
{
    struct db_worker *worker = context;
    for (int count = g_async_queue_length(worker->finished); count > 0; count--) {
        struct entry *entry = g_async_queue_pop(worker->finished);
        worker->unreported--;
        entry->job.done(entry->job.context, entry->error);
        entry_free(entry);
    }
}

struct db_worker *db_worker_new(uv_loop_t *loop, const char *url, int64_t timeout)
{
    struct db_worker *worker = g_new(struct db_worker, 1);
    *worker = (struct db_worker){
        .db = db_new(url, timeout),
        .role = log_role(),
        .waiting = g_async_queue_new_full(entry_free),
        .finished = g_async_queue_new_full(entry_free),
        .bell = bell_new(loop, (struct callback){report, worker}),
    };
    worker->thread = g_thread_new("database", work, worker);
    return worker;
}

void db_worker_free(struct db_worker *worker)
{
    g_async_queue_push_front(worker->waiting, worker);
    g_thread_join(worker->thread);
    g_async_queue_unref(worker->waiting);
    g_async_queue_unref(worker->finished);
    db_free(worker->db);
    g_free(worker);
}

void db_worker_submit(struct db_worker *worker, struct db_job job)
{
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.job = job};
    worker->unreported++;
    g_async_queue_push(worker->waiting, entry);
}

bool db_worker_is_idle(const struct db_worker *worker)
{
    return worker->unreported == 0;
}
