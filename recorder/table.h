/* Writes many rows with one statement. Blocks. */
#pragma once

#include "common/db/array.h"

#define TABLE_MAX_COLUMNS 14

struct table {
    enum db_element types[TABLE_MAX_COLUMNS];                   /* ends early with 0 */
    void (*fill)(struct db_array *columns, const void *source); /* must go row by row */
    const char *sql;  /* takes an array for each column; NULL if repeats are never expected */
    const char *copy; /* NULL, or a cheaper statement that fails on a row that is there already */
};

/* Sends nothing if `source` gives no row. */
MUST_CHECK bool table_write(struct db *db, const struct table *table, const void *source,
                            bool expects_repeats, GError **error);

/* For a column in which NULL stands for empty. */
static inline struct span or_null(struct span bytes)
{
    return bytes.size > 0 ? bytes : span_of(NULL, 0);
}
