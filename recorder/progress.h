/* Notes the time up to which each partition of the results topic has been recorded. History is
 * complete up to the least of them. Blocks. */
#pragma once

#include "common/loader/load.h"

/* Call it in the cargo's transaction. `partitions` is how many the topic has, or 0 if that is not
 * known. */
MUST_CHECK bool progress_write(struct db *db, const struct cargo *cargo, int partitions,
                               GError **error);
