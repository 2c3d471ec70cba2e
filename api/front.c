#include "api/front.h"

#include "api/auth.h"
#include "api/idempotency.h"
#include "api/router.h"
#include "common/base/log.h"
#include "common/rules/event.h"

#define WORKERS 8
#define LONGEST_QUEUE_US (2 * G_TIME_SPAN_SECOND)

struct front {
    struct service *service;
    struct http_server *server;
    GThreadPool *workers;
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
    return auth_admit(call, error) && read_body(call, error) && transact(call, error);
}

static void work(void *job, void *context)
{
    struct front *front = context;
    struct call *call = job;
    log_set_role("api");
    g_autoptr(GError) error = NULL;
    call->db = g_async_queue_pop(front->databases);
    bool succeeded = perform(call, &error);
    g_async_queue_push_front(front->databases, g_steal_pointer(&call->db));
    if (call->has_queued)
        outbox_wake(front->service->outbox);
    if (succeeded)
        call_succeed(call);
    else
        call_fail(call, error);
}

static bool hand_over(struct front *front, struct call *call, GError **error)
{
    const struct route *route = call->route;
    if (route->access == ACCESS_PUBLIC || (route->start && auth_is_admin(call)))
        return route->start(call, error);
    /* The worker refuses any other token on an admin's route, before it would run it. */
    return auth_check_present(call, error) && g_thread_pool_push(front->workers, call, error);
}

static void receive(void *context, struct http_request *request)
{
    struct front *front = context;
    struct call *call = call_new(front->service, request);
    g_autoptr(GError) error = NULL;
    if (!router_match(call, &error) || !hand_over(front, call, &error))
        call_fail(call, error);
}

struct front *front_start(struct service *service, GError **error)
{
    struct front *front = g_new0(struct front, 1);
    front->service = service;
    front->databases = g_async_queue_new_full((GDestroyNotify)db_free);
    for (int i = 0; i < WORKERS; i++)
        g_async_queue_push(front->databases,
                           db_new(service->settings->database_url, STATEMENT_DEADLINE_MS));
    front->workers = g_thread_pool_new(work, front, WORKERS, TRUE, NULL);

    struct http_server_options options = {.listen = service->settings->listen,
                                          .max_body = EVENT_MAX_BODY,
                                          .handler = receive,
                                          .context = front};
    front->server = http_server_start(&options, error);
    if (front->server)
        return front;
    g_prefix_error(error, "HOOKFLEET_LISTEN (--listen): ");
    front_stop(front);
    return NULL;
}

void front_stop(struct front *front)
{
    if (front->server)
        http_server_stop(front->server);
    g_thread_pool_free(front->workers, FALSE, TRUE);
    g_async_queue_unref(front->databases);
    g_free(front);
}
