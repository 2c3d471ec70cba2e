/* Watches for webhooks in trouble (docs/notices.md). Each batch of history adds to their streaks. A
 * thread with a connection of its own then judges those, and sends the notices. Any number may run
 * at once. */
#pragma once

#include "common/db/db.h"
#include "common/process/settings.h"

struct trouble;

/* `settings` must outlive it. A PostgreSQL that is away, or has no schema yet, only delays it. */
struct trouble *trouble_start(const struct settings *settings, GError **error);
void trouble_stop(struct trouble *trouble);

/* Call the first in the transaction that writes `results`, and the second after its commit. */
MUST_CHECK bool trouble_note(struct trouble *trouble, struct db *db, const GPtrArray *results,
                             GError **error);
void trouble_noted(struct trouble *trouble);
