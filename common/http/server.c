/* One thread drives libmicrohttpd. It reads a request, calls the handler and, unless that has
 * answered, suspends the connection. http_respond() puts the request on `answered` and wakes that
 * thread, which resumes the connection and sends. A suspended connection is never closed, so the
 * request outlives a client that has gone. */
#include "common/http/server.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/http/connections.h"
#include "common/http/request.h"
#include "common/rules/address.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define MAX_HEAD ((size_t)32 * 1024)
#define MAX_BUFFERED ((size_t)256 * 1024 * 1024) /* all bodies together */
#define MAX_DISCARDED ((size_t)64 * 1024 * 1024) /* of a refused body, before hanging up */
#define CLOSING_ALLOWANCE 64                     /* connections ended but not yet closed */
#define LAST_WRITES_MS (2 * SECOND_MS)

struct http_server {
    struct http_server_options options;
    const char *role;
    struct MHD_Daemon *daemon;
    GThread *thread;
    int wake;
    atomic_bool stopping;

    GMutex lock;
    GQueue answered;

    /* For the server's thread alone. */
    struct connections connections;
    size_t buffered;
    unsigned open_requests;
    unsigned suspended;
};

/* The request whose handler is running on this thread, if this is a server's own. */
static _Thread_local struct http_request *handled_inline;

void http_server_deliver(struct http_server *server, struct http_request *request)
{
    if (request == handled_inline) {
        request->stage = REQUEST_ANSWERED;
        return;
    }
    /* Woken under the lock, since the server may be freed as soon as it has this request. */
    g_mutex_lock(&server->lock);
    if (g_queue_is_empty(&server->answered))
        eventfd_write(server->wake, 1);
    g_queue_push_tail(&server->answered, request);
    g_mutex_unlock(&server->lock);
}

static void resume_answered(struct http_server *server)
{
    eventfd_t count = 0;
    eventfd_read(server->wake, &count);
    g_mutex_lock(&server->lock);
    GQueue answered = server->answered;
    g_queue_init(&server->answered);
    g_mutex_unlock(&server->lock);

    for (struct http_request *request; (request = g_queue_pop_head(&answered));) {
        request->stage = REQUEST_ANSWERED;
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
    struct http_request *request = g_new(struct http_request, 1);
    *request = (struct http_request){
        .server = context,
        .peer = peer,
        .connection =
            MHD_get_connection_info(peer, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        .path = target ? g_strndup(target, strcspn(target, "?")) : g_strdup(""),
        .body = g_string_new(NULL),
    };
    request->server->open_requests++;
    connection_enter(request->connection, CONNECTION_READING);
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
    server->buffered -= request->body->len;
    connection_enter(request->connection, CONNECTION_IDLE);
    g_clear_pointer(&request->response, MHD_destroy_response);
    g_clear_pointer(&request->headers, g_ptr_array_unref);
    g_string_free(request->body, TRUE);
    g_free(request->path);
    g_free(request);
}

static void refuse_size(struct http_request *request, int status, const char *what, size_t limit)
{
    g_autofree char *detail = g_strdup_printf("%s over the limit of %zu bytes", what, limit);
    connection_refuse(request->connection, status, detail);
}

static void check_head(struct http_server *server, struct http_request *request)
{
    const char *length = http_request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    size_t head = MHD_get_connection_info(request->peer, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
                      ->header_size;
    if (head > MAX_HEAD)
        refuse_size(request, 431, "the headers are", MAX_HEAD);
    else if (length && g_ascii_strtoull(length, NULL, 10) > server->options.max_body)
        refuse_size(request, 413, "the body is", server->options.max_body);
}

static bool take_body(struct http_server *server, struct http_request *request, struct span part)
{
    if (request->body->len + part.size > server->options.max_body)
        refuse_size(request, 413, "the body is", server->options.max_body);
    else if (server->buffered + part.size > MAX_BUFFERED)
        connection_refuse(request->connection, 503, "the server holds too many requests");

    if (connection_is_refused(request->connection)) {
        request->discarded += part.size;
    } else {
        g_string_append_len(request->body, part.data, (gssize)part.size);
        server->buffered += part.size;
    }
    return request->discarded <= MAX_DISCARDED;
}

static void dispatch(struct http_server *server, struct http_request *request)
{
    request->stage = REQUEST_HANDLED;
    connection_enter(request->connection, CONNECTION_HELD);
    handled_inline = request;
    if (server->stopping)
        http_respond_problem(request, 503, "the server is stopping");
    else
        server->options.handler(server->options.context, request);
    handled_inline = NULL;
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
        check_head(server, request);
        return MHD_YES;
    }
    if (*part_size) {
        bool go_on = take_body(server, request, span_of(part, *part_size));
        *part_size = 0;
        return go_on ? MHD_YES : MHD_NO;
    }
    if (connection_is_refused(request->connection))
        return MHD_NO;
    if (request->stage == REQUEST_BODY)
        dispatch(server, request);
    if (request->stage == REQUEST_HANDLED) {
        server->suspended++;
        MHD_suspend_connection(peer);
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
    struct pollfd sources[] = {
        {server->wake, POLLIN, 0},
        {MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
    };
    if (poll(sources, G_N_ELEMENTS(sources), (int)wait) > 0 && sources[0].revents)
        resume_answered(server);
    MHD_run(server->daemon);
}

static void *serve(void *argument)
{
    struct http_server *server = argument;
    log_set_role(server->role);
    while (!server->stopping)
        turn(server, -1);

    close(MHD_quiesce_daemon(server->daemon));
    while (server->suspended)
        turn(server, -1);
    int64_t deadline = clock_steady() + LAST_WRITES_MS;
    for (int64_t left; server->open_requests && (left = deadline - clock_steady()) > 0;)
        turn(server, (int)left);
    MHD_stop_daemon(server->daemon);
    return NULL;
}

/* Bound here rather than by libmicrohttpd, which does not say why it failed. */
static int listen_on(const char *text, GError **error)
{
    struct sockaddr_storage address = {0};
    if (!listen_address_parse(text, &address, error))
        return -1;
    int listener = socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    error_report(error, ERROR_INVALID, "cannot listen on %s: %s", text, g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static struct MHD_Daemon *start_daemon(struct http_server *server, int listener)
{
    /* clang-format off */
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, server->connections.limit + CLOSING_ALLOWANCE,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, 2 * MAX_HEAD,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_END);
    /* clang-format on */
}

struct http_server *http_server_start(const struct http_server_options *options, GError **error)
{
    int listener = listen_on(options->listen, error);
    if (listener < 0)
        return NULL;
    struct http_server *server = g_new(struct http_server, 1);
    *server = (struct http_server){.options = *options, .role = log_role()};
    connections_init(&server->connections);
    server->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    server->daemon = server->wake < 0 ? NULL : start_daemon(server, listener);
    if (!server->daemon) {
        error_report(error, ERROR_INTERNAL, "cannot start the HTTP server: %s", g_strerror(errno));
        close(listener);
        close(server->wake);
        g_free(server);
        return NULL;
    }
    g_mutex_init(&server->lock);
    server->thread = g_thread_new("http", serve, server);
    return server;
}

void http_server_stop(struct http_server *server)
{
    server->stopping = true;
    eventfd_write(server->wake, 1);
    g_thread_join(server->thread);
    g_mutex_clear(&server->lock);
    close(server->wake);
    g_free(server);
}
