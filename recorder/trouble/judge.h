/* Acts on the streaks that are due (verdict.h). A webhook's disabling, its notices and the note
 * that they were made commit together, under the lock on its streak. So each happens once, with any
 * number of recorders. */
#pragma once

#include "common/db/db.h"
#include "common/process/settings.h"

/* Judges one batch, in a transaction of its own. */
MUST_CHECK bool judge_due(struct db *db, const struct settings *settings, GError **error);
