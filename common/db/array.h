/* Builds a one-dimensional array in PostgreSQL's binary form, so that one statement with unnest()
 * can write many rows. The same calls can build the rows of a COPY. */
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
    uint16_t row_width; /* for the first column of a COPY, and otherwise 0 */
};

void db_array_init(struct db_array *array, enum db_element element);
void db_array_clear(struct db_array *array);

/* For a value in binary form: bytea, text, uuid, or a bool's one byte. An absent span is NULL. */
void db_array_add(struct db_array *array, struct span value);
void db_array_add_int(struct db_array *array, int64_t number);
void db_array_add_time(struct db_array *array, int64_t instant); /* 0 is NULL */

/* Valid until the array changes. */
struct db_param db_array_param(struct db_array *array);

/* Makes the columns of a COPY ... FROM STDIN (FORMAT binary). They share their bytes, so add one
 * whole row after another. db_columns_copy() runs it, unless there is no row, and frees them. */
void db_columns_init(struct db_array *columns, const enum db_element *elements, uint16_t count);
MUST_CHECK bool db_columns_copy(struct db *db, const char *sql, struct db_array *columns,
                                GError **error);
