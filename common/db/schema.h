/* Numbered SQL migrations (NNN_name.sql), compiled into the binary. Once released, a migration is
 * never edited; and a later one keeps the release before it working, since they overlap in an
 * upgrade. */
#pragma once

#include "common/base/embedded.h"
#include "common/db/db.h"

struct schema {
    const char *name; /* a literal, since it is written into SQL */
    const struct embedded_file *migrations;
};

extern const struct schema fleet_schema;

/* Applies what is missing, in one transaction. Safe to run twice, or twice at once. Fails as
 * unavailable if a table that it must change stays in use, and as invalid on a database that cannot
 * hold all of Unicode. */
MUST_CHECK bool schema_migrate(struct db *db, const struct schema *schema, GError **error);

/* Fails as unavailable unless the database has every migration that this binary has. */
MUST_CHECK bool schema_check(struct db *db, const struct schema *schema, GError **error);
