/* Records from the results topic, merged so that each delivery is written once. Results come twice
 * and in any order, so merging commutes, by the same rule as the SQL in store.c. No I/O. */
#pragma once

#include "common/rules/delivery.h"

typedef Hookfleet__V1__Result result_t;
typedef Hookfleet__V1__Body body_t;

struct batch {
    GPtrArray *records; /* unpacked; they own what the next two point to */
    GPtrArray *bodies;
    GPtrArray *results;
    size_t bytes;
};

void batch_init(struct batch *batch);
void batch_clear(struct batch *batch);

/* Adds a record's value, whole or not at all. Whatever it accepts, PostgreSQL will. */
MUST_CHECK bool batch_add(struct batch *batch, struct span value, GError **error);

/* Sorts bodies and results by id, so that two writers lock rows in one order. */
void batch_sort(struct batch *batch);

/* Merges the sorted results of the delivery at `*index`, and moves `*index` past them. */
result_t batch_next_delivery(const struct batch *batch, guint *index);
