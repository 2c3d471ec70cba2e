/* The memory that a server holds for its clients: bodies that are arriving or being handled, and
 * answers that are not yet read. When it is spent, a client that keeps the server waiting gives
 * way, and not whoever came last. No I/O: time is an argument. For one thread, but for
 * budget_room(). */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A holding up to this size never gives way, and less growth than this is not progress. */
#define BUDGET_STEP ((size_t)16 * 1024)

struct budget {
    size_t limit;
    _Atomic size_t held;
    GQueue waiting; /* the holdings that can give way */
};

/* One request's part. It starts as zeros, with `link.data` set to its owner. */
struct holding {
    GList link;
    size_t bytes;
    bool can_give_way;
    int64_t moved_at; /* when its client last made progress */
};

/* Each sets the holding's size. It waits for its client to send more, for its client to read it, or
 * for the server. Hold 0 bytes before freeing a holding. */
void budget_hold_upload(struct budget *budget, struct holding *holding, size_t bytes, int64_t now);
void budget_hold_answer(struct budget *budget, struct holding *holding, size_t bytes, int64_t now);
void budget_hold(struct budget *budget, struct holding *holding, size_t bytes);

/* Past the limit, the owner that should give way: the one with the most bytes times the time since
 * its progress. NULL within the limit, or if there is none but `spared`, which may be NULL. */
void *budget_find_costliest(const struct budget *budget, const struct holding *spared, int64_t now);

size_t budget_room(const struct budget *budget);
