/* Builds a one-dimensional array in PostgreSQL's binary form, so that one statement with unnest()
 * can write many rows. The same arrays can be sent as the rows of a COPY. */
#pragma once

#include "common/db/db.h"

/* The element type's OID. */
enum db_element {
    DB_BOOL = 16,
    DB_BYTEA = 17,
    DB_INT8 = 20,
    DB_INT4 = 23,
    DB_TEXT = 25,
    DB_TIMESTAMPTZ = 1184,
    DB_UUID = 2950,
};

struct db_array {
    GString *bytes;
    enum db_element element;
    uint32_t count;
};

void db_array_init(struct db_array *array, enum db_element element);
void db_array_clear(struct db_array *array);

/* For a value in binary form: bytea, text, uuid, or a bool's one byte. An absent span is NULL. */
void db_array_add(struct db_array *array, struct span value);
void db_array_add_int(struct db_array *array, int64_t number);
void db_array_add_time(struct db_array *array, int64_t instant); /* 0 is NULL */

/* Valid until the array changes. */
struct db_param db_array_param(struct db_array *array);

/* Runs a COPY ... FROM STDIN (FORMAT binary) with a row for each place in the arrays, which must be
 * equally long. */
MUST_CHECK bool db_array_copy(struct db *db, const char *sql, const struct db_array *columns,
                              size_t count, GError **error);
