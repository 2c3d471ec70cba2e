#include "api/server.h"

#include "api/auth.h"
#include "api/router.h"
#include "api/rules/token.h"
#include "api/workers.h"
#include "common/http/server.h"
#include "common/rules/event.h"

#define MAX_HELD ((size_t)128 * 1024 * 1024)

/* Each has its own memory and thread, so that the internet cannot crowd out the emitters. */
struct door {
    struct api_server *server;
    struct http_server *http;
    bool is_public;
};

struct api_server {
    struct service *service;
    struct workers *workers;
    struct door own;
    struct door public;
};

static bool is_closed(const struct door *door, const struct route *route)
{
    return door->is_public && route->access == ACCESS_ADMIN;
}

/* Only a caller who is known without the database can make us hold a large body. */
static size_t body_limit(void *context, const struct http_request *request)
{
    const struct door *door = context;
    const struct route *route = router_find(request);
    if (!route || route->access == ACCESS_PUBLIC || is_closed(door, route) || !auth_token(request))
        return 0;
    if (route->handle)
        return INPUT_MAX_BYTES;
    if (auth_known_scopes(door->server->service, request) & route->scope)
        return EVENT_MAX_BODY;
    /* It may be a token that another replica has only just made. */
    bool is_small = g_ascii_string_to_unsigned(http_request_header(request, "Content-Length") ?: "",
                                               10, 0, INPUT_MAX_BYTES, NULL, NULL);
    return is_small && g_str_has_prefix(auth_token(request), TOKEN_SCOPED_PREFIX) ? INPUT_MAX_BYTES
                                                                                  : 0;
}

static bool hand_over(const struct door *door, struct call *call, GError **error)
{
    const struct route *route = call->route;
    if (route->access == ACCESS_PUBLIC)
        return route->start(call, error);
    if (is_closed(door, route))
        return refuse(error, 404, "this route is the operator's, and is not served here");
    if (!auth_token(call->request))
        return refuse(error, 401, "send a token as Authorization: Bearer TOKEN");
    unsigned scopes = route->start ? auth_known_scopes(call->service, call->request) : 0;
    if (scopes)
        return scopes_check(scopes, route->scope, error) && workers_start_route(call, error);
    workers_add(door->server->workers, call);
    return true;
}

static void receive(void *context, struct http_request *request)
{
    const struct door *door = context;
    struct call *call = call_new(door->server->service, request);
    call->is_public = door->is_public;
    g_autoptr(GError) error = NULL;
    if (!router_match(call, &error) || !hand_over(door, call, &error))
        call_fail(call, error);
}

/* Events that came together go to Kafka together. */
static void send_events(void *context)
{
    const struct door *door = context;
    writer_thread_wake(door->server->service->writer);
}

static bool open_door(struct door *door, const char *listen, GError **error)
{
    struct http_server_options options = {.listen = listen,
                                          .max_body = EVENT_MAX_BODY,
                                          .max_held = MAX_HELD,
                                          .body_limit = body_limit,
                                          .on_lull = send_events,
                                          .handler = receive,
                                          .context = door};
    door->http = http_server_start(&options, error);
    if (!door->http)
        g_prefix_error(error, door->is_public ? "HOOKFLEET_PUBLIC_LISTEN (--public-listen): "
                                              : "HOOKFLEET_LISTEN (--listen): ");
    return door->http != NULL;
}

struct api_server *api_server_start(struct service *service, GError **error)
{
    const struct settings *settings = service->settings;
    struct api_server *server = g_new(struct api_server, 1);
    *server = (struct api_server){service, workers_new(service), .own = {server, NULL, false},
                                  .public = {server, NULL, true}};
    if (open_door(&server->own, settings->listen, error) &&
        (!settings->public_listen || open_door(&server->public, settings->public_listen, error)))
        return server;
    api_server_stop(server);
    return NULL;
}

void api_server_stop(struct api_server *server)
{
    g_clear_pointer(&server->public.http, http_server_stop);
    g_clear_pointer(&server->own.http, http_server_stop);
    workers_free(server->workers);
    g_free(server);
}
