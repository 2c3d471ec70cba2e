/* Adds a batch's attempts to the streaks of the webhooks that are watched: all of them, or else
 * those that ask to be disabled. */
#pragma once

#include "common/db/db.h"
#include "recorder/trouble/streak.h"

/* For the transaction that writes the results. `has_news` says whether one is due to be judged. */
MUST_CHECK bool streaks_write(struct db *db, const GPtrArray *results, bool watches_all,
                              bool *has_news, GError **error);

/* Removes those that are not kept up, and would mislead if their webhook were watched again. */
MUST_CHECK bool streaks_sweep(struct db *db, bool watches_all, GError **error);
