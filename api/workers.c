#include "api/workers.h"

#include "api/auth.h"
#include "api/idempotency.h"
#include "api/query.h"
#include "common/base/log.h"

#define WORKERS 8
#define LONGEST_QUEUE_US (2 * G_TIME_SPAN_SECOND)

struct workers {
    GThreadPool *threads;
    GAsyncQueue *databases; /* last in, first out, so that a quiet API opens few connections */
};

static bool read_body(struct call *call, GError **error)
{
    const char *method = call->route->method;
    if (strcmp(method, "POST") != 0 && strcmp(method, "PATCH") != 0)
        return true;
    call->body = input_parse(http_request_body(call->request), error);
    return call->body != NULL;
}

/* The server gives a statement up before we do, and frees our locks if we hang. Compiling a plan
 * over many days' partitions would take longer than running it. */
static const char transaction_settings[] = "SET LOCAL statement_timeout = '4s';"
                                           "SET LOCAL idle_in_transaction_session_timeout = '10s';"
                                           "SET LOCAL jit = off";

static bool transact(struct call *call, GError **error)
{
    if (db_begin(call->db, error) && db_script(call->db, transaction_settings, error) &&
        idempotency_handle(call, error))
        return db_commit(call->db, error);
    db_rollback(call->db);
    return false;
}

static bool perform(struct call *call, GError **error)
{
    if (g_get_monotonic_time() - call->arrived_us > LONGEST_QUEUE_US)
        return error_set(error, ERROR_UNAVAILABLE, "every worker is waiting for PostgreSQL");
    if (!call->service->has_schema)
        return error_set(error, ERROR_UNAVAILABLE, "PostgreSQL is not ready");
    return auth_admit(call, error) && query_check(call, error) && read_body(call, error) &&
           transact(call, error);
}

static void work(void *job, void *context)
{
    struct workers *workers = context;
    struct call *call = job;
    log_set_role("api");
    g_autoptr(GError) error = NULL;
    call->db = g_async_queue_pop(workers->databases);
    bool succeeded = perform(call, &error);
    g_async_queue_push_front(workers->databases, g_steal_pointer(&call->db));
    if (call->has_queued)
        outbox_wake(call->service->outbox);
    if (succeeded)
        call_succeed(call);
    else
        call_fail(call, error);
}

struct workers *workers_new(struct service *service)
{
    struct workers *workers = g_new(struct workers, 1);
    workers->databases = g_async_queue_new_full((GDestroyNotify)db_free);
    for (int i = 0; i < WORKERS; i++)
        g_async_queue_push(workers->databases,
                           db_new(service->settings->database_url, STATEMENT_DEADLINE_MS));
    workers->threads = g_thread_pool_new(work, workers, WORKERS, TRUE, NULL);
    return workers;
}

void workers_add(struct workers *workers, struct call *call)
{
    g_thread_pool_push(workers->threads, call, NULL);
}

void workers_free(struct workers *workers)
{
    g_thread_pool_free(workers->threads, FALSE, TRUE);
    g_async_queue_unref(workers->databases);
    g_free(workers);
}
