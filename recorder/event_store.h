/* Writes events to the log, and their bodies to its packs. Blocks. */
#pragma once

#include "common/db/db.h"
#include "recorder/batch.h"

/* Call it in a transaction, with events (body_t) from a sorted batch, even if there are none:
 * that moves the feed on. One that is there already gives ERROR_CONFLICT, unless `expects_repeats`.
 */
MUST_CHECK bool event_store_write(struct db *db, const GPtrArray *events, bool expects_repeats,
                                  GError **error);
