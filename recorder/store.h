/* Writes a batch to the tables of history. Blocks; for one thread at a time. */
#pragma once

#include "common/db/db.h"
#include "recorder/batch.h"

/* Zero it to begin with. */
struct store {
    int64_t careful_until; /* repeats are about, so COPY would fail */
};

/* Call it in a transaction. After ERROR_CONFLICT, which a repeated row can cause, call it again in
 * a new one. */
MUST_CHECK bool store_write(struct store *store, struct db *db, struct batch *batch,
                            GError **error);
