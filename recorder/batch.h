/* Records from the results topic, merged so that each delivery is written once. Results come twice
 * and in any order, so merging commutes, by the same rule as the SQL in store.c. No I/O. */
#pragma once

#include "common/rules/delivery.h"

#include <obstack.h>

typedef Hookfleet__V1__Result result_t;
typedef Hookfleet__V1__Body body_t;

struct batch {
    struct obstack memory; /* of the unpacked records, which are a great many small pieces */
    GPtrArray *events;     /* bodies that name their account */
    GPtrArray *bodies;     /* the others */
    GPtrArray *results;
    GPtrArray *announcements; /* results that have been set aside */
    int64_t waiting_since;    /* when the oldest record was appended */
};
typedef struct batch batch_t;

void batch_init(struct batch *batch);
void batch_clear(struct batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch_t, batch_clear)

/* Adds a record's value, whole or not at all. It accepts only what fits history's columns. */
MUST_CHECK bool batch_add(struct batch *batch, struct span value, int64_t appended_at,
                          GError **error);

/* Sorts each list by id, so that two writers lock rows in one order, and drops repeated events.
 * Events of one millisecond go by their offsets, which the feed then follows. */
void batch_sort(struct batch *batch);

/* Moves from the sorted results those that only announce a delivery, and are all that the batch
 * knows of it (announcements.h). Moves none if there are fewer than `least`. */
void batch_set_aside(struct batch *batch, guint least);

/* The set of the body ids that its results name, set aside or not. The caller frees it. */
GHashTable *batch_named_bodies(const struct batch *batch);

/* Merges the sorted results of the delivery at `*index`, and moves `*index` past them. The result
 * has an attempt only if the delivery succeeded at once. */
result_t batch_next_delivery(const struct batch *batch, guint *index);

struct batch_day {
    int64_t number; /* since 1970, in UTC */
    bool has_bodies;
};

/* The days that the batch's rows belong to, rising. The caller frees the list. */
GArray *batch_days(const struct batch *batch);

/* Cuts a record's value into one (GBytes) for each body and result. NULL if it cannot be read. */
GPtrArray *batch_split(struct span value);
