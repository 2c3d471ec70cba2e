/* The records of one transaction of loader.h, and how they are written. */
#pragma once

#include "common/kafka/reading/consumer.h"
#include "common/loader/positions.h"

/* What a role is given to write. */
struct cargo {
    const struct record *records; /* each partition's in their order */
    guint record_count;
    const struct stride *strides; /* none in a trial, which is rolled back */
    guint stride_count;
    int64_t read_at; /* on the steady clock: when the strides were taken */
};

/* A role's part. Both functions run on the database worker's thread. */
struct cargo_handler {
    /* Writes the rows, inside a transaction. Fail with ERROR_INVALID for a record that can never be
     * written. After ERROR_CONFLICT it is called once more, in a new transaction. */
    bool (*write)(void *context, struct db *db, const struct cargo *cargo, GError **error);

    /* NULL, or cuts a record's value into values (GBytes) that can be written apart. */
    GPtrArray *(*split)(struct span value);
    void *context;
};

struct refusal {
    struct record record; /* one of the load's, or a piece of one; it owns nothing */
    char *reason;
};

struct load {
    GArray *records; /* with their tickets */
    size_t bytes;
    GArray *strides;
    int64_t read_at;

    /* Once PostgreSQL has refused the load, its records are sorted into these. */
    GArray *accepted; /* NULL until then; of records and pieces, which own nothing */
    GArray *refused;  /* of struct refusal */
    GPtrArray *pieces;
};

struct load *load_new(void);

/* Releases the tickets of a load that was written, or is empty. */
void load_finish(struct load *load);

/* Takes the record, with its ticket. */
void load_add(struct load *load, const struct record *record);
void load_add_stride(struct load *load, struct stride stride);

/* Leaves the records of the partitions that are leaving to their next owners. */
void load_drop_leavers(struct load *load);

enum load_outcome {
    LOAD_WRITTEN,
    LOAD_MISTAKEN, /* some strides are; their `stored` has been set */
    LOAD_SIFTED,   /* `refused` must reach the dead topic before the rest is written */
};

/* Writes the rows and the positions, or nothing. Blocks, and can be repeated. */
MUST_CHECK bool load_write(struct load *load, struct db *db, struct position_key key,
                           const struct cargo_handler *handler, enum load_outcome *outcome,
                           GError **error);
