#include "api/server.h"

#include "api/auth.h"
#include "api/query.h"
#include "api/router.h"
#include "api/workers.h"
#include "common/http/server.h"
#include "common/rules/event.h"

#define MAX_HELD ((size_t)128 * 1024 * 1024)

struct api_server {
    struct service *service;
    struct http_server *http;
    struct workers *workers;
};

/* Only a caller who is known without the database can make us hold a large body. */
static size_t body_limit(void *context, const struct http_request *request)
{
    const struct api_server *server = context;
    const struct route *route = router_find(request);
    if (!route || route->access == ACCESS_PUBLIC || !auth_token(request))
        return 0;
    if (route->handle)
        return INPUT_MAX_BYTES;
    return auth_is_admin(server->service, request) ? EVENT_MAX_BODY : 0;
}

static bool hand_over(struct api_server *server, struct call *call, GError **error)
{
    const struct route *route = call->route;
    if (route->access == ACCESS_PUBLIC)
        return route->start(call, error);
    if (route->start && auth_is_admin(call->service, call->request))
        return query_check(call, error) && route->start(call, error);
    if (!auth_token(call->request))
        return refuse(error, 401, "send a token as Authorization: Bearer TOKEN");
    /* The worker refuses any other token on an admin's route, before it would run it. */
    workers_add(server->workers, call);
    return true;
}

static void receive(void *context, struct http_request *request)
{
    struct api_server *server = context;
    struct call *call = call_new(server->service, request);
    g_autoptr(GError) error = NULL;
    if (!router_match(call, &error) || !hand_over(server, call, &error))
        call_fail(call, error);
}

/* Events that came together go to Kafka together. */
static void send_events(void *context)
{
    const struct api_server *server = context;
    writer_thread_wake(server->service->writer);
}

struct api_server *api_server_start(struct service *service, GError **error)
{
    struct api_server *server = g_new(struct api_server, 1);
    *server = (struct api_server){.service = service, .workers = workers_new(service)};
    struct http_server_options options = {.listen = service->settings->listen,
                                          .max_body = EVENT_MAX_BODY,
                                          .max_held = MAX_HELD,
                                          .body_limit = body_limit,
                                          .handler = receive,
                                          .on_lull = send_events,
                                          .context = server};
    server->http = http_server_start(&options, error);
    if (server->http)
        return server;
    g_prefix_error(error, "HOOKFLEET_LISTEN (--listen): ");
    api_server_stop(server);
    return NULL;
}

void api_server_stop(struct api_server *server)
{
    g_clear_pointer(&server->http, http_server_stop);
    workers_free(server->workers);
    g_free(server);
}
