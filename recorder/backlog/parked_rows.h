/* Turns records of the parked topic into rows of the backlog, as a loader's handler
 * (common/loader/load.h). */
#pragma once

#include "common/loader/load.h"

MUST_CHECK bool parked_rows_write(void *unused, struct db *db, const struct cargo *cargo,
                                  GError **error);
GPtrArray *parked_rows_split(struct span value);
