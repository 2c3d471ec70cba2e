/* The memory that a server holds for its clients: bodies that are arriving or being handled, and
 * answers that are not yet read. When it is spent, a client that keeps the server waiting gives
 * way, and not whoever came last. The requests of one owner, such as an account, are judged
 * together. No I/O: time is an argument. Safe from any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A holding up to this size never gives way, and less growth than this is not progress. */
#define BUDGET_STEP ((size_t)16 * 1024)

/* It starts as zeros, with a `limit`. */
struct budget {
    size_t limit;
    GMutex lock; /* for the rest, and for every holding */
    size_t held;
    size_t reserved;
    GQueue waiting;     /* the holdings that can give way */
    GHashTable *owners; /* by name; NULL while there are none */
};

/* One request's part. It starts as zeros, with `link.data` set to its request. */
struct holding {
    GList link;
    struct budget_owner *owner; /* may be NULL */
    size_t bytes;
    size_t reserved;
    bool can_give_way;
    int64_t moved_at; /* when its client last made progress */
};

void budget_set_owner(struct budget *budget, struct holding *holding, const char *name);

/* Sets memory aside until the holding's size is next set, and returns how much: between the bounds,
 * as much as leaves its owner holding no more than is free. */
size_t budget_reserve(struct budget *budget, struct holding *holding, size_t least, size_t most);

/* Each sets the holding's size. It waits for its client to send more, for its client to read it, or
 * for the server. */
void budget_hold_upload(struct budget *budget, struct holding *holding, size_t bytes, int64_t now);
void budget_hold_answer(struct budget *budget, struct holding *holding, size_t bytes, int64_t now);
void budget_hold(struct budget *budget, struct holding *holding, size_t bytes);

/* Call it before freeing a holding. */
void budget_release(struct budget *budget, struct holding *holding);

/* Past the limit, the request that should give way: the one with the most bytes, counting all of
 * its owner's, times the time since its progress. NULL within the limit, or if there is none but
 * `spared`, which may be NULL. */
void *budget_find_costliest(struct budget *budget, const struct holding *spared, int64_t now);
