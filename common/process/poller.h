/* Watches many short-lived sockets from the event loop, through an epoll set of its own. A libuv
 * poll handle would cost six system calls a request where this costs one: a forgotten socket is
 * likely to be wanted again, so it stays in the set until it stirs or is closed. */
#pragma once

#include "common/process/loop.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/epoll.h>

struct poller {
    int fd;
    struct watch *watch;
    GArray *watched; /* a bool for each socket */
    /* `events` are epoll's. */
    void (*ready)(void *context, int socket, uint32_t tag, uint32_t events);
    void (*done)(void *context); /* after each round of those */
    void *context;
};

/* Fill in the callbacks first. */
void poller_open(struct poller *poller, uv_loop_t *loop);
void poller_close(struct poller *poller);

/* With neither direction, forgets the socket. False if the kernel is out of room. */
bool poller_watch(struct poller *poller, int socket, uint32_t tag, bool read, bool write);
