/* Writes arrivals to inbox.webhook_events. */
#pragma once

#include "common/db/schema.h"
#include "inbox/rules/arrival.h"

extern const struct schema inbox_schema;

/* One statement, so all are committed or none. They arrive in the order given, and one that is
 * there already is left out, or tried again if it is dead. */
MUST_CHECK bool store_arrivals(struct db *db, const struct arrival *const *arrivals, size_t count,
                               GError **error);
MUST_CHECK bool store_arrival(struct db *db, const struct arrival *arrival, GError **error);
