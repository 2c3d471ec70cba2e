#include "common/process/poller.h"

#include "common/process/process.h"

#include <unistd.h>

#define EVENTS_PER_TURN 256

static bool *is_watched(const struct poller *poller, int socket)
{
    if ((guint)socket >= poller->watched->len)
        g_array_set_size(poller->watched, (guint)socket + 1);
    return &g_array_index(poller->watched, bool, socket);
}

static void serve(void *context)
{
    struct poller *poller = context;
    struct epoll_event events[EVENTS_PER_TURN];
    int count = epoll_wait(poller->fd, events, EVENTS_PER_TURN, 0);
    for (int i = 0; i < count; i++) {
        uint64_t data = events[i].data.u64;
        int socket = (int)(uint32_t)data;
        if (*is_watched(poller, socket))
            poller->ready(poller->context, socket, (uint32_t)(data >> 32), events[i].events);
        else
            epoll_ctl(poller->fd, EPOLL_CTL_DEL, socket, NULL);
    }
    poller->done(poller->context);
}

void poller_open(struct poller *poller, uv_loop_t *loop)
{
    poller->fd = epoll_create1(EPOLL_CLOEXEC);
    if (poller->fd < 0)
        process_abort("cannot set up an event loop: %s", g_strerror(errno));
    poller->watched = g_array_new(FALSE, TRUE, sizeof(bool));
    poller->watch = loop_watch(loop, poller->fd, (struct callback){serve, poller});
}

void poller_close(struct poller *poller)
{
    watch_stop(poller->watch);
    close(poller->fd);
    g_array_unref(poller->watched);
}

bool poller_watch(struct poller *poller, int socket, uint32_t tag, bool read, bool write)
{
    struct epoll_event event = {.events = (read ? EPOLLIN : 0) | (write ? EPOLLOUT : 0),
                                .data.u64 = (uint64_t)tag << 32 | (uint32_t)socket};
    *is_watched(poller, socket) = event.events != 0;
    return !event.events || epoll_ctl(poller->fd, EPOLL_CTL_MOD, socket, &event) == 0 ||
           (errno == ENOENT && epoll_ctl(poller->fd, EPOLL_CTL_ADD, socket, &event) == 0);
}
