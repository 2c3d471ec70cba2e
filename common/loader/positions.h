/* Kafka positions that are stored in PostgreSQL. An inner part of loader.h. Blocks. */
#pragma once

#include "common/db/db.h"
#include "common/kafka/reading/partition.h"

struct position_key {
    const char *reader;
    const char *topic;
};

/* A partition's step from one stored position to the next. */
struct stride {
    struct partition *partition;
    struct position from;
    struct position to;
    bool is_at_end;   /* nothing was left to read at `to` */
    bool is_mistaken; /* set if `from` is not what is stored */
    struct position stored;
};

/* Sets `position` to the stored one. If there is none, it stores `position` as it came in. */
MUST_CHECK bool position_take(struct db *db, struct position_key key, int partition,
                              struct position *position, GError **error);

/* Takes each stride in `strides` that starts where the database is, and marks the others. Call it
 * first in a transaction, and commit only if none `is_mistaken`. */
MUST_CHECK bool positions_move(struct db *db, struct position_key key, GArray *strides,
                               GError **error);
