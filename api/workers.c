#include "api/workers.h"

#include "api/auth.h"
#include "api/idempotency.h"
#include "api/query.h"
#include "api/rules/fair_queue.h"
#include "common/base/log.h"

#define WORKERS 8
#define LONGEST_QUEUE_US (2 * G_TIME_SPAN_SECOND)

struct workers {
    GThread *threads[WORKERS];
    GAsyncQueue *databases; /* last in, first out, so that a quiet API opens few connections */
    GMutex lock;            /* for the rest */
    GCond has_work;
    struct fair_queue *queue; /* of struct queued_call */
    bool stopping;
};

struct queued_call {
    struct call *call;
    bool is_admitted;
    int64_t patience_us; /* how much longer it may wait */
    int64_t queued_us;
};

static bool read_body(struct call *call, GError **error)
{
    const char *method = call->route->method;
    if (!g_strv_contains((const char *[]){"POST", "PUT", "PATCH", NULL}, method))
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
        auth_hold_account(call, error) && idempotency_handle(call, error))
        return db_commit(call->db, error);
    db_rollback(call->db);
    return false;
}

static void enqueue(struct workers *workers, struct queued_call *queued, const char *kind,
                    const char *name)
{
    g_autofree char *owner = g_strconcat(kind, name, NULL);
    queued->queued_us = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&workers->lock);
    fair_queue_push(workers->queue, owner, queued);
    g_cond_signal(&workers->has_work);
}

static bool take_step(struct queued_call *queued, GError **error)
{
    struct call *call = queued->call;
    queued->patience_us -= g_get_monotonic_time() - queued->queued_us;
    if (queued->patience_us < 0)
        return error_set(error, ERROR_UNAVAILABLE,
                         "its account's share of the workers is busy, or waits for PostgreSQL");
    if (!call->service->has_schema)
        return error_set(error, ERROR_UNAVAILABLE, "PostgreSQL is not ready");
    if (!queued->is_admitted)
        return auth_admit(call, error);
    http_request_set_owner(call->request, call->caller.account);
    return query_check(call, error) && read_body(call, error) && transact(call, error);
}

/* The body is dropped as it arrives if the token is not known by then (server.c). */
static bool lacks_its_body(const struct http_request *request)
{
    const char *length = http_request_header(request, "Content-Length");
    return http_request_body(request).size == 0 &&
           (length ? g_ascii_strtoull(length, NULL, 10) > 0
                   : http_request_header(request, "Transfer-Encoding") != NULL);
}

bool workers_start_route(struct call *call, GError **error)
{
    if (lacks_its_body(call->request) &&
        auth_known_scopes(call->service, call->request) != EVERY_SCOPE)
        return refuse(error, 503, "this replica has only just learnt of the token; try again");
    return query_check(call, error) && call->route->start(call, error);
}

static void serve(struct workers *workers, struct queued_call *queued)
{
    struct call *call = queued->call;
    g_autoptr(GError) error = NULL;
    call->db = g_async_queue_pop(workers->databases);
    bool succeeded = take_step(queued, &error);
    if (succeeded && call->has_changed_tokens)
        token_cache_refresh(call->service->tokens, call->db);
    g_async_queue_push_front(workers->databases, g_steal_pointer(&call->db));
    if (succeeded && !queued->is_admitted && call->route->handle) {
        queued->is_admitted = true;
        enqueue(workers, queued, "account ", call->caller.account);
        return;
    }
    g_free(queued);
    if (call->has_queued)
        outbox_wake(call->service->outbox);
    struct writer_thread *writer = call->service->writer;
    if (succeeded && call->route->handle)
        call_succeed(call);
    else if (succeeded && workers_start_route(call, &error))
        writer_thread_wake(writer);
    else
        call_fail(call, error);
}

static void *work(void *context)
{
    struct workers *workers = context;
    log_set_role("api");
    g_mutex_lock(&workers->lock);
    for (;;) {
        struct fair_owner *owner = NULL;
        struct queued_call *queued = fair_queue_pop(workers->queue, &owner);
        if (queued) {
            /* A worker that came free may have made room for two. */
            g_cond_signal(&workers->has_work);
            g_mutex_unlock(&workers->lock);
            serve(workers, queued);
            g_mutex_lock(&workers->lock);
            fair_queue_finish(workers->queue, owner);
        } else if (workers->stopping) {
            break; /* what still waits has an owner with a worker, which will go on to it */
        } else {
            g_cond_wait(&workers->has_work, &workers->lock);
        }
    }
    g_mutex_unlock(&workers->lock);
    return NULL;
}

struct workers *workers_new(struct service *service)
{
    struct workers *workers = g_new0(struct workers, 1);
    g_mutex_init(&workers->lock);
    g_cond_init(&workers->has_work);
    workers->queue = fair_queue_new(WORKERS);
    workers->databases = g_async_queue_new_full((GDestroyNotify)db_free);
    for (int i = 0; i < WORKERS; i++) {
        g_async_queue_push(workers->databases,
                           db_new(service->settings->database_url, STATEMENT_DEADLINE_MS));
        workers->threads[i] = g_thread_new("worker", work, workers);
    }
    return workers;
}

void workers_add(struct workers *workers, struct call *call)
{
    struct queued_call *queued = g_new(struct queued_call, 1);
    *queued = (struct queued_call){.call = call, .patience_us = LONGEST_QUEUE_US};
    if (!call->is_public && auth_known_scopes(call->service, call->request))
        enqueue(workers, queued, "admin for ", http_request_header(call->request, ACCOUNT_HEADER));
    else
        enqueue(workers, queued, "token ", auth_token(call->request));
}

void workers_free(struct workers *workers)
{
    g_mutex_lock(&workers->lock);
    workers->stopping = true;
    g_cond_broadcast(&workers->has_work);
    g_mutex_unlock(&workers->lock);
    for (int i = 0; i < WORKERS; i++)
        g_thread_join(workers->threads[i]);
    fair_queue_free(workers->queue);
    g_async_queue_unref(workers->databases);
    g_cond_clear(&workers->has_work);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}
