/* Rations the connections of webhooks that have TLS of their own. Those share none, and a handshake
 * costs as much as 60 requests, so a burst to many of them could take up the whole dispatcher.
 *
 * A webhook's first connection is free. Further ones come from one allowance. While that is spent,
 * a request waits for one that its webhook has, but for no more than a tenth of its time.
 * No I/O; times are on a steady clock. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define HANDSHAKE_EVERY_MS 100
#define HANDSHAKES_SAVED 32

/* One webhook's. Zero is a fresh one, as for the next two. */
struct own_connections {
    int used;
    int extra; /* opened beyond the first */
    GQueue waiting;
};

struct handshake_turn {
    struct own_connections *own;
    void *request;
    int64_t waits_until;
    GList in_own;
    GList in_all;
};

struct handshakes {
    GQueue waiting; /* oldest first */
    int64_t spent_until;
};

/* Whether the request can start now. If not, one of the next two hands it back. Set the turn's
 * `own` and `request` first. */
bool handshakes_enter(struct handshakes *all, struct handshake_turn *turn, int64_t now,
                      int64_t deadline);

/* A request that started has ended. Returns the one that starts in its place, or NULL. */
void *handshakes_leave(struct handshakes *all, struct own_connections *own);

/* Calls `start` with each request that may open a connection now. At INT64_MAX, all may. */
void handshakes_release(struct handshakes *all, int64_t now, void (*start)(void *request));
