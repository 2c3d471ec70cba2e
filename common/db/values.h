/* Values on their way out of results. */
#pragma once

#include "common/base/uuid.h"

#include <glib.h>
#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Text belongs to the result; SQL's NULL reads as NULL, 0 or false. Select a
 * time as hookfleet.unix_ms(column). */
const char *db_get_text(const PGresult *result, int row, int column);
int64_t db_get_int(const PGresult *result, int row, int column);
double db_get_double(const PGresult *result, int row, int column);
bool db_get_bool(const PGresult *result, int row, int column);
struct uuid db_get_uuid(const PGresult *result, int row, int column);
GBytes *db_get_bytes(const PGresult *result, int row, int column); /* the caller frees it */

/* From a result of db_query_binary(). The span belongs to it, and is absent for NULL. */
struct span db_get_binary(const PGresult *result, int row, int column);
int64_t db_get_binary_int(const PGresult *result, int row, int column); /* of an int8 */
