/* Reads the accounts and webhooks that have changed since the last read. */
#pragma once

#include "common/db/db.h"
#include "common/rules/catalog.h"

/* Zeroed, it makes the next read a whole one. */
struct changes_cursor {
    unsigned generation; /* of the connection that it was read on */
    char source[64];     /* the server and table, which a pooler hides, and the count of erasures */
    int64_t version;
};

/* Adds to `update`, which holds every change that was committed before the call. After a failure,
 * or on another connection or server, everything is read: the database may have gone back, and
 * handed out the same versions again. `known` must not change during the call. */
MUST_CHECK bool changes_read(struct db *db, enum field_reader reader, struct changes_cursor *cursor,
                             const struct catalog *known, struct catalog_update *update,
                             GError **error);

/* The same for the producer's fields of ordered webhooks alone, and for no account. */
MUST_CHECK bool changes_read_ordered(struct db *db, struct changes_cursor *cursor,
                                     const struct catalog *known, struct catalog_update *update,
                                     GError **error);
