#include "common/http/connections.h"

#include "common/base/clock.h"
#include "common/rules/problem.h"

#include <microhttpd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define MAX_CONNECTIONS 2048

/* The idle time outlasts the minute for which load balancers commonly keep a connection. */
static const int64_t time_limits[] = {
    [CONNECTION_IDLE] = 75 * SECOND_MS,
    [CONNECTION_READING] = 30 * SECOND_MS,
};

struct connection {
    struct connections *all;
    GList link;
    enum connection_phase phase;
    int64_t since;
    int socket;
    const char *path; /* while it is reading */
    bool refused;
    bool ended;
};

void connections_init(struct connections *all)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    *all = (struct connections){.limit = MIN(MAX_CONNECTIONS, files.rlim_cur / 2)};
}

void connection_enter(struct connection *connection, enum connection_phase phase)
{
    GQueue *phases = connection->all->phases;
    g_queue_unlink(&phases[connection->phase], &connection->link);
    connection->phase = connection->ended ? CONNECTION_HELD : phase;
    connection->since = clock_steady();
    g_queue_push_tail_link(&phases[connection->phase], &connection->link);
}

void connection_begin_request(struct connection *connection, const char *path)
{
    connection->path = path;
    connection_enter(connection, CONNECTION_READING);
}

void connection_refuse(struct connection *connection, int status, const char *detail)
{
    if (connection->refused)
        return;
    const struct connections *all = connection->all;
    if (all->on_refusal)
        all->on_refusal(all->context,
                        connection->phase == CONNECTION_READING ? connection->path : "", status);
    g_autoptr(json_object) problem = http_problem(status, detail);
    const char *body = json_text(problem);
    g_autofree char *answer =
        g_strdup_printf("HTTP/1.1 %d %s\r\nConnection: close\r\n%sContent-Type: " HTTP_PROBLEM_TYPE
                        "\r\nContent-Length: %zu\r\n\r\n%s",
                        status, MHD_get_reason_phrase_for(status),
                        status == 503 ? "Retry-After: 1\r\n" : "", strlen(body), body);
    send(connection->socket, answer, strlen(answer), MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(connection->socket, SHUT_WR);
    connection->refused = true;
}

bool connection_is_refused(const struct connection *connection)
{
    return connection->refused;
}

/* libmicrohttpd sees the end of the stream and closes. An idle connection is told nothing, since
 * its client would take that as the answer to its next request. */
void connection_end(struct connection *connection, int status, const char *detail)
{
    if (connection->ended)
        return;
    if (connection->phase == CONNECTION_READING)
        connection_refuse(connection, status, detail);
    shutdown(connection->socket, SHUT_RDWR);
    connection->refused = connection->ended = true;
    connection->all->count--;
    connection_enter(connection, CONNECTION_HELD);
}

int connections_expire(struct connections *all)
{
    int64_t now = clock_steady();
    int64_t next = INT64_MAX;
    for (size_t phase = 0; phase < G_N_ELEMENTS(time_limits); phase++) {
        struct connection *oldest = NULL;
        while ((oldest = g_queue_peek_head(&all->phases[phase])) &&
               oldest->since + time_limits[phase] <= now)
            connection_end(oldest, 408, "the request took too long to arrive");
        if (oldest)
            next = MIN(next, oldest->since + time_limits[phase]);
    }
    return next == INT64_MAX ? -1 : (int)(next - now);
}

static struct connection *longest_waiting(struct connections *all)
{
    struct connection *idle = g_queue_peek_head(&all->phases[CONNECTION_IDLE]);
    struct connection *reading = g_queue_peek_head(&all->phases[CONNECTION_READING]);
    return !idle || (reading && reading->since < idle->since) ? reading : idle;
}

struct connection *connection_opened(struct connections *all, int socket)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .all = all, .link.data = connection, .phase = CONNECTION_HELD, .socket = socket};
    g_queue_push_tail_link(&all->phases[CONNECTION_HELD], &connection->link);

    const char *full = "the server has too many connections";
    struct connection *oldest = longest_waiting(all);
    if (++all->count > all->limit) {
        if (!oldest)
            connection_refuse(connection, 503, full);
        connection_end(oldest ? oldest : connection, 503, full);
    }
    connection_enter(connection, CONNECTION_IDLE);
    return connection;
}

void connection_closed(struct connection *connection)
{
    g_queue_unlink(&connection->all->phases[connection->phase], &connection->link);
    connection->all->count -= !connection->ended;
    g_free(connection);
}
