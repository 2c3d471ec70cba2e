#include "common/db/schema.h"

#include "common/base/log.h"

extern const struct embedded_file fleet_migrations[];
const struct schema fleet_schema = {"hookfleet", fleet_migrations};

static int64_t version_of(const struct embedded_file *migration)
{
    return g_ascii_strtoll(migration->name, NULL, 10);
}

/* The newest migration applied; 0 before the first. */
static bool read_version(struct db *db, const struct schema *schema, int64_t *version,
                         GError **error)
{
    g_autoptr(PGresult) table = db_query(
        db, error, "SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'migrations'",
        db_text(schema->name));
    *version = 0;
    if (!table || PQntuples(table) == 0)
        return table != NULL;
    g_autofree char *sql = g_strdup_printf("SELECT max(version) FROM %s.migrations", schema->name);
    g_autoptr(PGresult) newest = db_query(db, error, sql);
    if (newest)
        *version = db_get_int(newest, 0, 0);
    return newest != NULL;
}

static bool create_schema(struct db *db, const struct schema *schema, GError **error)
{
    /* IF NOT EXISTS would need the right to create schemas even where one has been made for us. */
    g_autofree char *sql = g_strdup_printf(
        "DO $$ BEGIN IF to_regnamespace('%s') IS NULL THEN CREATE SCHEMA %s; END IF; END $$;"
        "CREATE TABLE IF NOT EXISTS %s.migrations (version integer PRIMARY KEY,"
        " name text NOT NULL, applied_at timestamptz NOT NULL DEFAULT now())",
        schema->name, schema->name, schema->name);
    return db_script(db, sql, error);
}

/* In any other encoding, some event's id could not be stored. SQL_ASCII keeps bytes as they are. */
static bool check_encoding(struct db *db, GError **error)
{
    g_autoptr(PGresult) shown = db_query(db, error, "SHOW server_encoding");
    if (!shown)
        return false;
    const char *encoding = db_get_text(shown, 0, 0);
    return g_strv_contains((const char *[]){"UTF8", "SQL_ASCII", NULL}, encoding) ||
           error_set(error, ERROR_INVALID,
                     "the database's encoding is %s, and hookfleet needs UTF8: make one with "
                     "`createdb --encoding UTF8 --template template0`",
                     encoding);
}

/* Whoever wants a table queues behind a migration that waits for it, so a migration gives way. */
static bool take_turn(struct db *db, const struct schema *schema, GError **error)
{
    return db_execute(db, error, "SELECT pg_advisory_xact_lock(hashtext('migrate ' || $1))",
                      db_text(schema->name)) &&
           db_script(db, "SET LOCAL lock_timeout = '250ms'", error);
}

static bool apply_missing(struct db *db, const struct schema *schema, GError **error)
{
    int64_t version = 0;
    if (!check_encoding(db, error) || !take_turn(db, schema, error) ||
        !read_version(db, schema, &version, error) ||
        (version == 0 && !create_schema(db, schema, error)))
        return false;

    g_autofree char *note =
        g_strdup_printf("INSERT INTO %s.migrations VALUES ($1, $2)", schema->name);
    for (const struct embedded_file *file = schema->migrations; file->name; file++) {
        if (version_of(file) <= version)
            continue;
        log_info("applying %s", file->name);
        if (!db_script(db, file->data, error) ||
            !db_execute(db, error, note, db_int(version_of(file)), db_text(file->name))) {
            g_prefix_error(error, "%s: ", file->name);
            return false;
        }
    }
    return true;
}

bool schema_migrate(struct db *db, const struct schema *schema, GError **error)
{
    if (db_begin(db, error) && apply_missing(db, schema, error))
        return db_commit(db, error);
    db_rollback(db);
    return false;
}

bool schema_check(struct db *db, const struct schema *schema, GError **error)
{
    int64_t version = 0;
    if (!read_version(db, schema, &version, error))
        return false;
    for (const struct embedded_file *file = schema->migrations; file->name; file++) {
        if (version_of(file) > version)
            return error_set(error, ERROR_UNAVAILABLE,
                             "the schema lacks %s: run `hookfleet migrate`", file->name);
    }
    return true;
}
