#include "common/http/listener.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/rules/address.h"

#include <netinet/tcp.h>
#include <unistd.h>

#define ACCEPTS_AT_ONCE 16
#define REST_MS 100

/* The kernel would otherwise keep megabytes, which count against a container's limit, for each
 * client that does not read. Connections inherit it. */
#define MOST_UNSENT_BYTES (128 * 1024)

static bool set_option(int socket, int level, int option, int value)
{
    return setsockopt(socket, level, option, &value, sizeof value) == 0;
}

bool listener_open(struct listener *listener, const char *address, GError **error)
{
    struct sockaddr_storage parsed = {0};
    if (!listen_address_parse(address, &parsed, error))
        return false;
    int fd = socket(parsed.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    *listener = (struct listener){.socket = fd};
    if (fd >= 0 && set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
        bind(fd, (struct sockaddr *)&parsed, sizeof parsed) == 0 && listen(fd, SOMAXCONN) == 0) {
        set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT,
                   MOST_UNSENT_BYTES); /* a sandbox may lack it */
        return true;
    }
    error_report(error, ERROR_INVALID, "cannot listen on %s: %s", address, g_strerror(errno));
    listener_close(listener);
    return false;
}

void listener_close(struct listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}

int listener_poll_fd(const struct listener *listener, unsigned *wait)
{
    int64_t rest = listener->rests_until - clock_steady();
    if (rest <= 0)
        return listener->socket;
    *wait = MIN(*wait, (unsigned)rest);
    return -1;
}

void listener_accept(struct listener *listener, struct MHD_Daemon *daemon)
{
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int fd = accept4(listener->socket, (struct sockaddr *)&peer, &size,
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (errno != EAGAIN && errno != ECONNABORTED) {
                log_warn_sparingly("cannot accept a connection for now: %s", g_strerror(errno));
                listener->rests_until = clock_steady() + REST_MS;
            }
            return;
        }
        MHD_add_connection(daemon, fd, (struct sockaddr *)&peer, size); /* closes it on failure */
    }
}
