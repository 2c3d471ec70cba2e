/* Writes history to PostgreSQL, a batch to a transaction. Blocks; for one thread at a time. */
#pragma once

#include "recorder/batch.h"

/* A partition of the results topic is recorded up to this time. */
struct progress {
    int partition;
    int64_t as_of;
};

struct store;
struct store *store_new(const char *database_url);
void store_free(struct store *store);

/* Writes all of it or nothing, and can be repeated. Leaves out what belongs to days that have been
 * dropped. `progress` holds struct progress, in rising order of partition. */
MUST_CHECK bool store_write(struct store *store, struct batch *batch, const GArray *progress,
                            GError **error);
