/* The SQL of a table of fields (common/fields/field.h). A statement names only the columns that
 * this release knows, so it leaves a later release's alone. */
#pragma once

#include "common/db/db.h"
#include "common/fields/field.h"

/* In place of a role, for every column. */
#define ALL_COLUMNS 0

/* The list for a SELECT or RETURNING of the columns that `reader` reads. The caller frees it. */
char *columns_list(const struct field_table *table, enum field_reader reader);

/* Sets `object` from a row in which that list starts at `column`. */
void columns_read(const struct field_table *table, enum field_reader reader, const PGresult *rows,
                  int row, int column, void *object);

/* Each writes the row of `object` in `relation`, whose key is `id`, and then sets `object` from
 * what was stored. An insert under a key that is taken is ERROR_CONFLICT. An update writes what
 * differs from `before`, and also does `more`, such as "updated_at = now()". */
MUST_CHECK bool columns_insert(struct db *db, const char *relation, const struct field_table *table,
                               void *object, GError **error);
MUST_CHECK bool columns_update(struct db *db, const char *relation, const struct field_table *table,
                               const void *before, void *object, const char *more, GError **error);
