#include "common/db/changes.h"

#include "common/db/schema.h"
#include "common/process/process.h"

#define ACCOUNTS_PER_PAGE 4000

/* One webhook can be several hundred times the size of another, so their pages go by bytes. */
#define PAGE_BYTES (1024 * 1024)

/* The page after version $1, with the deletions after version $2. Those come with their id alone.
 */
static const char webhooks_sql[] =
    "WITH RECURSIVE page (at_version, webhook_id, live, bytes) AS ("
    " SELECT $1::bigint, NULL::uuid, NULL::hookfleet.webhooks, 0"
    " UNION ALL SELECT next.*, bytes + coalesce(octet_length(next.live::text), 100)"
    " FROM page, LATERAL ("
    "  SELECT version, id, CASE WHEN deleted_at IS NULL THEN w END AS live"
    "  FROM hookfleet.webhooks w WHERE version > at_version"
    "  AND (deleted_at IS NULL OR version > $2) ORDER BY version LIMIT 1) next"
    " WHERE bytes < $3)"
    "SELECT at_version, bytes >= $3, webhook_id, id IS NULL, account_id,"
    " hookfleet.unix_ms(created_at), hookfleet.unix_ms(updated_at), enabled, paused,"
    " hookfleet.unix_ms(active_from),"
    " array_to_string(events, E'\\n'), url, secrets, hookfleet.unix_ms(rotation_ends_at),"
    " signature, signed_content, signature_format, signature_header, timestamp_header,"
    " retry_policy = 'brief', array_to_string(retry_delays_ms, ','), honor_retry_after,"
    " timeout_seconds, max_concurrency, rate_per_second"
    " FROM page, LATERAL (SELECT (live).*) w WHERE at_version > $1 ORDER BY at_version";

static const char accounts_sql[] =
    "SELECT version, row_number() OVER (ORDER BY version) = $2, id FROM hookfleet.accounts"
    " WHERE version > $1 ORDER BY version LIMIT $2";

/* How the rows of both begin. */
enum {
    VERSION,
    FILLS_PAGE,
    ID
};

struct reading {
    struct db *db;
    const struct catalog *known;
    struct catalog_update *update;
    int64_t changes_after;
    int64_t deletions_after;
};

static void read_waits(const char *list, struct retry_rules *rules)
{
    if (!list)
        return;
    g_auto(GStrv) waits = g_strsplit(list, ",", -1);
    rules->has_own_waits = true;
    rules->wait_count = g_strv_length(waits);
    rules->waits = g_new(int64_t, rules->wait_count);
    for (size_t i = 0; i < rules->wait_count; i++)
        rules->waits[i] = g_ascii_strtoll(waits[i], NULL, 10);
}

static struct webhook *read_webhook(const PGresult *rows, int row)
{
    struct webhook *webhook = webhook_new();
    webhook->version = db_get_int(rows, row, VERSION);
    int column = ID;
    webhook->id = db_get_uuid(rows, row, column++);
    webhook->deleted = db_get_bool(rows, row, column++);
    if (webhook->deleted)
        return webhook;
    webhook->account = g_strdup(db_get_text(rows, row, column++));
    webhook->created_at = db_get_int(rows, row, column++);
    webhook->updated_at = db_get_int(rows, row, column++);
    webhook->enabled = db_get_bool(rows, row, column++);
    webhook->paused = db_get_bool(rows, row, column++);
    webhook->active_from = db_get_int(rows, row, column++);
    const char *events = db_get_text(rows, row, column++); /* no name holds a line break */
    webhook->events = events ? g_strsplit(events, "\n", -1) : NULL;
    webhook->url = g_strdup(db_get_text(rows, row, column++));
    webhook->secrets = db_get_bytes(rows, row, column++);
    webhook->rotation_ends_at = db_get_int(rows, row, column++);
    /* A scheme from a later release cannot be signed for, so its deliveries wait. */
    webhook->paused |=
        !signature_scheme_parse(db_get_text(rows, row, column++), &webhook->signature.scheme);
    webhook->signature.signed_content = g_strdup(db_get_text(rows, row, column++));
    webhook->signature.signature_format = g_strdup(db_get_text(rows, row, column++));
    webhook->signature.signature_header = g_strdup(db_get_text(rows, row, column++));
    webhook->signature.timestamp_header = g_strdup(db_get_text(rows, row, column++));
    webhook->retry.policy = db_get_bool(rows, row, column++) ? RETRY_BRIEF : RETRY_STANDARD;
    read_waits(db_get_text(rows, row, column++), &webhook->retry);
    webhook->retry.honor_retry_after = db_get_bool(rows, row, column++);
    webhook->timeout = db_get_int(rows, row, column++) * SECOND_MS;
    webhook->max_concurrency = (int)db_get_int(rows, row, column++);
    webhook->rate_per_second = db_get_double(rows, row, column);
    return webhook;
}

static PGresult *add_webhooks(const struct reading *reading, int64_t after, GError **error)
{
    PGresult *rows = db_query(reading->db, error, webhooks_sql, db_int(after),
                              db_int(reading->deletions_after), db_int(PAGE_BYTES));
    for (int row = 0; row < PQntuples(rows); row++)
        catalog_update_add(reading->update, reading->known, read_webhook(rows, row));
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
                 " tableoid) FROM hookfleet.directory_version");
    if (!counter)
        return false;
    if (PQntuples(counter) == 0)
        return error_set(error, ERROR_UNAVAILABLE, "the tables are empty, as during a restore");
    *now = (struct changes_cursor){db_generation(db), "", db_get_int(counter, 0, 0)};
    g_strlcpy(now->source, db_get_text(counter, 0, 1), sizeof now->source);
    return true;
}

bool changes_read(struct db *db, struct changes_cursor *cursor, const struct catalog *known,
                  struct catalog_update *update, GError **error)
{
    struct changes_cursor last = *cursor;
    struct changes_cursor now;
    *cursor = (struct changes_cursor){0};
    if ((!last.generation && !schema_check(db, &fleet_schema, error)) ||
        !read_counter(db, &now, error))
        return false;

    update->is_whole = now.generation != last.generation || strcmp(now.source, last.source) != 0 ||
                       now.version < last.version;
    struct reading reading = {db, known, update, update->is_whole ? 0 : last.version,
                              update->is_whole ? now.version : last.version};
    if (now.version > reading.changes_after &&
        (!read_pages(&reading, add_accounts, error) || !read_pages(&reading, add_webhooks, error)))
        return false;
    *cursor = now;
    return true;
}
