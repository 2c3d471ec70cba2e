/* A listening socket. libmicrohttpd's own does not say why it could not bind, and once it has run
 * out of file descriptors it accepts again only when one of its connections closes: with none open,
 * never. This one rests for a moment and tries again. */
#pragma once

#include "common/base/error.h"

#include <microhttpd.h>

struct listener {
    int socket;          /* -1 once closed */
    int64_t rests_until; /* on the steady clock */
};

/* `address` is HOST:PORT. */
MUST_CHECK bool listener_open(struct listener *listener, const char *address, GError **error);
void listener_close(struct listener *listener);

/* What to poll for new connections. While it rests that is -1, and `wait` is cut to the rest. */
int listener_poll_fd(const struct listener *listener, unsigned *wait);

/* Gives the daemon some of the connections that wait. */
void listener_accept(struct listener *listener, struct MHD_Daemon *daemon);
