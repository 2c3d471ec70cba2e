/* Keeps what has been erased from being recorded again, however often its records are read. */
#pragma once

#include "common/db/db.h"
#include "recorder/batch.h"

/* Takes it out of a batch. Call before the batch is sorted, in the transaction that will write it:
 * an erasure that begins later waits for that one to end. */
MUST_CHECK bool tombstones_apply(struct db *db, struct batch *batch, GError **error);
