/* How a queue backs off while its handler is unavailable, as during a deploy. After a few such
 * calls in a row, one call at a time probes, at growing intervals, until one is answered. No I/O
 * and no lock: time is an argument, on the steady clock. */
#pragma once

#include "common/base/clock.h"

/* For this long after its receipt or revival, an event spends no try on an unavailable handler. */
#define BACKOFF_PATIENCE_MS (72 * HOUR_MS)

/* It starts as zeros. */
struct backoff {
    unsigned failures; /* in a row */
    unsigned last_item;
    int64_t since;
    int64_t next_probe;
};

/* Returns 0 if a call may be made now, else how long to wait. */
int64_t backoff_admit(struct backoff *backoff, int64_t now);

/* `item` is a hash of what the call was for. One event that a handler keeps turning away says
 * nothing of the others, so it counts once. Returns whether calls are held back from now on. */
bool backoff_note_unavailable(struct backoff *backoff, unsigned item, int64_t now);

/* Returns whether calls had been held back. */
bool backoff_end(struct backoff *backoff);

/* How long the handler has been unavailable; 0 if it is not. */
int64_t backoff_length(const struct backoff *backoff, int64_t now);

/* How long the event that met an unavailable handler stands aside, so that others probe; or 0 if it
 * is too old for that, and spends a try. */
int64_t backoff_item_wait(int64_t age);
