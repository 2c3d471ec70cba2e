/* Reads the accounts and webhooks that have changed since the last read. */
#pragma once

#include "common/db/db.h"
#include "common/rules/catalog.h"

/* Zeroed, it makes the next read a whole one. */
struct changes_cursor {
    unsigned generation; /* of the connection that it was read on */
    int64_t version;
};

/* Adds to `update`, which holds every change that was committed before the call. After a failure
 * or a new connection, everything is read: the database may not be the one that it was. */
MUST_CHECK bool changes_read(struct db *db, struct changes_cursor *cursor,
                             struct catalog_update *update, GError **error);
