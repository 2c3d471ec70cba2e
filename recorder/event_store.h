/* Writes events to the log, and their bodies to its packs. Blocks. */
#pragma once

#include "common/db/db.h"
#include "recorder/batch.h"

/* Call it in the transaction that writes the sorted batch's results, even if it has no event: that
 * moves the feed on. One that is there already gives ERROR_CONFLICT, unless `expects_repeats`. */
MUST_CHECK bool event_store_write(struct db *db, const struct batch *batch, bool expects_repeats,
                                  GError **error);
