/* Writes deliveries and their attempts to history. Blocks. */
#pragma once

#include "common/db/db.h"
#include "recorder/batch.h"

/* Call it in a transaction, with a sorted batch. Unless `expects_repeats`, a row that is there
 * already, or that another transaction is writing, can give ERROR_CONFLICT. */
MUST_CHECK bool delivery_store_write(struct db *db, const struct batch *batch, bool expects_repeats,
                                     GError **error);
