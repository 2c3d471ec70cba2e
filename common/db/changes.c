#include "common/db/changes.h"

#include "common/db/columns.h"
#include "common/db/schema.h"
#include "common/process/process.h"

#define ACCOUNTS_PER_PAGE 4000

/* One webhook can be several hundred times the size of another, so their pages go by bytes. */
#define PAGE_BYTES (1024 * 1024)

/* The page after version $1, with the deletions after version $2. Those come with their id alone.
 * A further condition, and then the columns that the role reads, take the places of %s. */
#define WEBHOOKS_SQL \
    "WITH RECURSIVE page (at_version, webhook_id, live, bytes) AS (" \
    " SELECT $1::bigint, NULL::uuid, NULL::hookfleet.webhooks, 0" \
    " UNION ALL SELECT next.*, bytes + coalesce(octet_length(next.live::text), 100)" \
    " FROM page, LATERAL (" \
    "  SELECT version, id, CASE WHEN deleted_at IS NULL THEN w END AS live" \
    "  FROM hookfleet.webhooks w WHERE version > at_version %s" \
    "  AND (deleted_at IS NULL OR version > $2) ORDER BY version LIMIT 1) next" \
    " WHERE bytes < $3)" \
    "SELECT at_version, bytes >= $3, webhook_id, id IS NULL, %s" \
    " FROM page, LATERAL (SELECT (live).*) w WHERE at_version > $1 ORDER BY at_version"

static const char accounts_sql[] =
    "SELECT version, row_number() OVER (ORDER BY version) = $2, id FROM hookfleet.accounts"
    " WHERE version > $1 ORDER BY version LIMIT $2";

/* The rows of both begin with the first three. */
enum {
    VERSION,
    FILLS_PAGE,
    ID,
    IS_DELETED,
    FIRST_FIELD
};

struct reading {
    struct db *db;
    enum field_reader reader;
    bool only_ordered;
    const struct catalog *known;
    struct catalog_update *update;
    int64_t changes_after;
    int64_t deletions_after;
};

static struct webhook *read_webhook(enum field_reader reader, const PGresult *rows, int row)
{
    struct webhook *webhook = webhook_new();
    webhook->version = db_get_int(rows, row, VERSION);
    webhook->id = db_get_uuid(rows, row, ID);
    webhook->deleted = db_get_bool(rows, row, IS_DELETED);
    if (webhook->deleted)
        return webhook;
    columns_read(&webhook_fields, reader, rows, row, FIRST_FIELD, webhook);
    webhook->enabled &= webhook->account_enabled;
    if (webhook->account_from)
        webhook->active_from = MAX(webhook->active_from, webhook->account_from + 1);
    /* Its deliveries wait for a release that can sign them. */
    webhook->paused |= !webhook_can_be_signed(webhook);
    return webhook;
}

static PGresult *add_webhooks(const struct reading *reading, int64_t after, GError **error)
{
    g_autofree char *columns = columns_list(&webhook_fields, reading->reader);
    g_autofree char *sql = g_strdup_printf(
        WEBHOOKS_SQL, reading->only_ordered ? "AND ordering IS NOT NULL" : "", columns);
    PGresult *rows = db_query(reading->db, error, sql, db_int(after),
                              db_int(reading->deletions_after), db_int(PAGE_BYTES));
    for (int row = 0; row < PQntuples(rows); row++)
        catalog_update_add(reading->update, reading->known,
                           read_webhook(reading->reader, rows, row));
    return rows;
}

static PGresult *add_accounts(const struct reading *reading, int64_t after, GError **error)
{
    PGresult *rows =
        db_query(reading->db, error, accounts_sql, db_int(after), db_int(ACCOUNTS_PER_PAGE));
    for (int row = 0; row < PQntuples(rows); row++)
        g_ptr_array_add(reading->update->accounts, g_strdup(db_get_text(rows, row, ID)));
    return rows;
}

/* A row that changes meanwhile moves to the end, so paging misses none. */
static bool read_pages(const struct reading *reading,
                       PGresult *(*add_page)(const struct reading *, int64_t after, GError **),
                       GError **error)
{
    for (int64_t after = reading->changes_after;;) {
        g_autoptr(PGresult) rows = add_page(reading, after, error);
        int last = PQntuples(rows) - 1;
        if (last < 0 || !db_get_bool(rows, last, FILLS_PAGE))
            return rows != NULL;
        if (process_stopping())
            return error_set(error, ERROR_UNAVAILABLE, "the process is stopping");
        after = db_get_int(rows, last, VERSION);
    }
}

static bool read_counter(struct db *db, struct changes_cursor *now, GError **error)
{
    g_autoptr(PGresult) counter =
        db_query(db, error,
                 "SELECT version, concat(extract(epoch FROM pg_postmaster_start_time()), ' ',"
                 " tableoid, ' ', erasures) FROM hookfleet.directory_version");
    if (!counter)
        return false;
    if (PQntuples(counter) == 0)
        return error_set(error, ERROR_UNAVAILABLE, "the tables are empty, as during a restore");
    *now = (struct changes_cursor){db_generation(db), "", db_get_int(counter, 0, 0)};
    g_strlcpy(now->source, db_get_text(counter, 0, 1), sizeof now->source);
    return true;
}

static bool read_since(struct reading *reading, struct changes_cursor *cursor, GError **error)
{
    struct changes_cursor last = *cursor;
    struct changes_cursor now;
    *cursor = (struct changes_cursor){0};
    if ((!last.generation && !schema_check(reading->db, &fleet_schema, error)) ||
        !read_counter(reading->db, &now, error))
        return false;

    bool is_whole = now.generation != last.generation || strcmp(now.source, last.source) != 0 ||
                    now.version < last.version;
    reading->update->is_whole = is_whole;
    reading->changes_after = is_whole ? 0 : last.version;
    reading->deletions_after = is_whole ? now.version : last.version;
    if (now.version > reading->changes_after &&
        !((reading->only_ordered || read_pages(reading, add_accounts, error)) &&
          read_pages(reading, add_webhooks, error)))
        return false;
    *cursor = now;
    return true;
}

bool changes_read(struct db *db, enum field_reader reader, struct changes_cursor *cursor,
                  const struct catalog *known, struct catalog_update *update, GError **error)
{
    return read_since(&(struct reading){db, reader, false, known, .update = update}, cursor, error);
}

bool changes_read_ordered(struct db *db, struct changes_cursor *cursor, const struct catalog *known,
                          struct catalog_update *update, GError **error)
{
    return read_since(&(struct reading){db, BY_PRODUCER, true, known, .update = update}, cursor,
                      error);
}
