/* One thread drives libmicrohttpd. It reads a request, suspends the connection and calls the
 * handler. http_respond() posts the request back to that thread, which resumes the connection and
 * sends. A suspended connection is never closed, so the request outlives a client that has gone. */
#include "common/http/server.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/http/connections.h"
#include "common/http/listener.h"
#include "common/http/request_state.h"

#include <poll.h>
#include <stdatomic.h>

#define MAX_HEAD ((size_t)32 * 1024)
#define MAX_DISCARDED ((size_t)64 * 1024 * 1024) /* of a refused body, before hanging up */
#define CLOSING_ALLOWANCE 64                     /* connections ended but not yet closed */
#define LAST_WRITES_MS (2 * SECOND_MS)

struct http_server {
    struct http_server_options options;
    const char *role;
    struct MHD_Daemon *daemon;
    GThread *thread;
    atomic_bool stopping;
    struct mailbox answered;

    /* For the server's thread alone. */
    struct listener listener;
    struct connections connections;
    struct budget budget;
    unsigned open_requests;
    unsigned suspended;
};

static void drop_body(struct http_server *server, struct http_request *request)
{
    request->keeps_body = false;
    g_string_free(request->body, TRUE);
    request->body = g_string_new(NULL);
    budget_hold(&server->budget, &request->holding, 0);
}

/* An upload that gives way is told so. An answer is cut off, which its length shows. */
static void make_room(struct http_server *server, const struct holding *spared)
{
    const char *full = "the server is short of memory, and this request was the slowest";
    for (struct http_request *costliest;
         (costliest = budget_find_costliest(&server->budget, spared, clock_steady()));) {
        log_warn_sparingly("short of memory for requests and answers: dropping the slowest client");
        if (costliest->stage == REQUEST_ANSWERED)
            connection_end(costliest->connection, 503, full);
        else
            connection_refuse(costliest->connection, 503, full);
        drop_body(server, costliest);
    }
}

static void resume_answered(struct http_server *server)
{
    GQueue answered = mailbox_take(&server->answered);
    for (struct http_request *request; (request = g_queue_pop_head(&answered));) {
        request->stage = REQUEST_ANSWERED;
        drop_body(server, request);
        budget_hold_answer(&server->budget, &request->holding, request->response_size,
                           clock_steady());
        make_room(server, &request->holding);
        server->suspended--;
        MHD_resume_connection(request->peer);
    }
}

static void on_connection(void *context, struct MHD_Connection *peer, void **connection,
                          enum MHD_ConnectionNotificationCode code)
{
    struct http_server *server = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *connection = connection_opened(
            &server->connections,
            MHD_get_connection_info(peer, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        connection_closed(*connection);
}

static void *on_request_line(void *context, const char *target, struct MHD_Connection *peer)
{
    struct http_server *server = context;
    const char *mark = target ? strchr(target, '?') : NULL;
    struct http_request *request = g_new(struct http_request, 1);
    *request = (struct http_request){
        .peer = peer,
        .answered = &server->answered,
        .budget = &server->budget,
        .holding.link.data = request,
        .connection =
            MHD_get_connection_info(peer, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        .path = target ? g_strndup(target, strcspn(target, "?")) : g_strdup(""),
        .query = mark ? g_strdup(mark + 1) : NULL,
        .body = g_string_new(NULL),
    };
    server->open_requests++;
    connection_begin_request(request->connection, request->path);
    return request;
}

static void on_request_end(void *context, struct MHD_Connection *peer G_GNUC_UNUSED, void **state,
                           enum MHD_RequestTerminationCode code G_GNUC_UNUSED)
{
    struct http_server *server = context;
    struct http_request *request = g_steal_pointer(state);
    if (!request)
        return;
    server->open_requests--;
    budget_release(&server->budget, &request->holding);
    connection_enter(request->connection, CONNECTION_IDLE);
    g_clear_pointer(&request->response, MHD_destroy_response);
    g_clear_pointer(&request->headers, g_ptr_array_unref);
    g_string_free(request->body, TRUE);
    g_free(request->path);
    g_free(request->query);
    g_free(request);
}

static void refuse_size(struct http_request *request, int status, const char *what, size_t limit)
{
    g_autofree char *detail = g_strdup_printf("%s over the limit of %zu bytes", what, limit);
    connection_refuse(request->connection, status, detail);
}

static void take_head(struct http_server *server, struct http_request *request)
{
    const struct http_server_options *options = &server->options;
    size_t limit =
        options->body_limit ? options->body_limit(options->context, request) : options->max_body;
    request->keeps_body = limit > 0;
    request->max_body = limit > 0 ? limit : options->max_body;

    const char *length = http_request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    size_t head = MHD_get_connection_info(request->peer, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
                      ->header_size;
    if (head > MAX_HEAD)
        refuse_size(request, 431, "the headers are", MAX_HEAD);
    else if (length && g_ascii_strtoull(length, NULL, 10) > request->max_body)
        refuse_size(request, 413, "the body is", request->max_body);
}

static bool take_body(struct http_server *server, struct http_request *request, struct span part)
{
    request->received += part.size;
    if (request->received > request->max_body)
        refuse_size(request, 413, "the body is", request->max_body);
    if (request->keeps_body && connection_is_refused(request->connection))
        drop_body(server, request);
    if (request->keeps_body) {
        g_string_append_len(request->body, part.data, (gssize)part.size);
        budget_hold_upload(&server->budget, &request->holding, request->body->len, clock_steady());
        make_room(server, NULL);
    }
    return request->received <= request->max_body + MAX_DISCARDED;
}

static void dispatch(struct http_server *server, struct http_request *request)
{
    request->stage = REQUEST_HANDLED;
    connection_enter(request->connection, CONNECTION_HELD);
    budget_hold(&server->budget, &request->holding, request->body->len);
    server->suspended++;
    MHD_suspend_connection(request->peer);
    const struct http_server_options *options = &server->options;
    if (!server->stopping) {
        options->handler(options->context, request);
        return;
    }
    if (options->on_refusal)
        options->on_refusal(options->context, request->path, 503);
    http_respond_problem(request, 503, "the server is stopping");
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *peer,
                                  const char *url G_GNUC_UNUSED, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *part,
                                  size_t *part_size, void **state)
{
    struct http_server *server = context;
    struct http_request *request = *state;
    if (request->stage == REQUEST_HEAD) {
        request->stage = REQUEST_BODY;
        request->method = method;
        take_head(server, request);
        return MHD_YES;
    }
    if (*part_size) {
        bool go_on = take_body(server, request, span_of(part, *part_size));
        *part_size = 0;
        return go_on ? MHD_YES : MHD_NO;
    }
    if (connection_is_refused(request->connection))
        return MHD_NO;
    if (request->stage == REQUEST_BODY) {
        dispatch(server, request);
        return MHD_YES;
    }
    if (server->stopping)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONNECTION, "close");
    connection_enter(request->connection, CONNECTION_IDLE);
    return MHD_queue_response(peer, request->status, request->response);
}

/* Waits for something to do, for `longest` at most unless that is -1, and does it. */
static void turn(struct http_server *server, int longest)
{
    /* As unsigned, -1 is the longest wait of all. */
    unsigned wait = connections_expire(&server->connections);
    wait = MIN(wait, (unsigned)longest);
    MHD_UNSIGNED_LONG_LONG due = 0;
    if (MHD_get_timeout(server->daemon, &due) == MHD_YES)
        wait = MIN(wait, due);
    int listening = listener_poll_fd(&server->listener, &wait);
    struct pollfd sources[] = {
        {server->answered.fd, POLLIN, 0},
        {listening, POLLIN, 0},
        {MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
    };
    poll(sources, G_N_ELEMENTS(sources), (int)wait);
    if (sources[0].revents)
        resume_answered(server);
    if (sources[1].revents)
        listener_accept(&server->listener, server->daemon);
    MHD_run(server->daemon);
    if (server->options.on_lull)
        server->options.on_lull(server->options.context);
}

static void *serve(void *argument)
{
    struct http_server *server = argument;
    log_set_role(server->role);
    while (!server->stopping)
        turn(server, -1);

    listener_close(&server->listener);
    while (server->suspended)
        turn(server, -1);
    int64_t deadline = clock_steady() + LAST_WRITES_MS;
    for (int64_t left; server->open_requests && (left = deadline - clock_steady()) > 0;)
        turn(server, (int)left);
    MHD_stop_daemon(server->daemon);
    return NULL;
}

static struct MHD_Daemon *start_daemon(struct http_server *server)
{
    /* clang-format off */
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, server,
        MHD_OPTION_CONNECTION_LIMIT, server->connections.limit + CLOSING_ALLOWANCE,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, 2 * MAX_HEAD,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_END);
    /* clang-format on */
}

static void server_free(struct http_server *server)
{
    listener_close(&server->listener);
    mailbox_clear(&server->answered);
    g_free(server);
}

struct http_server *http_server_start(const struct http_server_options *options, GError **error)
{
    struct listener listener;
    if (!listener_open(&listener, options->listen, error))
        return NULL;
    struct http_server *server = g_new(struct http_server, 1);
    *server = (struct http_server){.options = *options,
                                   .role = log_role(),
                                   .listener = listener,
                                   .budget.limit = options->max_held};
    connections_init(&server->connections);
    server->connections.on_refusal = options->on_refusal;
    server->connections.context = options->context;
    mailbox_init(&server->answered);
    server->daemon = server->answered.fd < 0 ? NULL : start_daemon(server);
    if (!server->daemon) {
        error_report(error, ERROR_INTERNAL, "cannot start the HTTP server: %s", g_strerror(errno));
        server_free(server);
        return NULL;
    }
    server->thread = g_thread_new("http", serve, server);
    return server;
}

void http_server_stop(struct http_server *server)
{
    server->stopping = true;
    mailbox_wake(&server->answered);
    g_thread_join(server->thread);
    server_free(server);
}
