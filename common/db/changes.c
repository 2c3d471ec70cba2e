#include "common/db/changes.h"

#include "common/db/schema.h"

#define PAGE_ROWS 2000

/* This leaves out webhooks deleted so long ago that no record can still name them. */
static const char webhooks_sql[] =
    "SELECT version, id, account_id, hookfleet.unix_ms(created_at), hookfleet.unix_ms(updated_at),"
    " deleted_at IS NOT NULL, enabled, paused, hookfleet.unix_ms(active_from),"
    " array_to_string(events, E'\\n'), url, secrets, hookfleet.unix_ms(rotation_ends_at),"
    " signature, signed_content, signature_format, signature_header, timestamp_header,"
    " retry_policy = 'brief', array_to_string(retry_delays_ms, ','), honor_retry_after,"
    " timeout_seconds, max_concurrency, rate_per_second"
    " FROM hookfleet.webhooks WHERE version > $1"
    " AND (deleted_at IS NULL OR deleted_at > now() - interval '14 days')"
    " ORDER BY version LIMIT $2";

static const char accounts_sql[] = "SELECT version, id FROM hookfleet.accounts WHERE version > $1"
                                   " ORDER BY version LIMIT $2";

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

static void add_webhook(const PGresult *rows, int row, struct catalog_update *update)
{
    struct webhook *webhook = webhook_new();
    int column = 0;
    webhook->version = db_get_int(rows, row, column++);
    webhook->id = db_get_uuid(rows, row, column++);
    webhook->account = g_strdup(db_get_text(rows, row, column++));
    webhook->created_at = db_get_int(rows, row, column++);
    webhook->updated_at = db_get_int(rows, row, column++);
    webhook->deleted = db_get_bool(rows, row, column++);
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
    g_ptr_array_add(update->webhooks, webhook);
}

static void add_account(const PGresult *rows, int row, struct catalog_update *update)
{
    g_ptr_array_add(update->accounts, g_strdup(db_get_text(rows, row, 1)));
}

/* A row that changes meanwhile moves to the end, so paging misses none. */
static bool read_pages(struct db *db, const char *sql, int64_t after,
                       void (*add)(const PGresult *, int, struct catalog_update *),
                       struct catalog_update *update, GError **error)
{
    for (;;) {
        g_autoptr(PGresult) rows = db_query(db, error, sql, db_int(after), db_int(PAGE_ROWS));
        if (!rows)
            return false;
        for (int row = 0; row < PQntuples(rows); row++)
            add(rows, row, update);
        if (PQntuples(rows) < PAGE_ROWS)
            return true;
        after = db_get_int(rows, PAGE_ROWS - 1, 0);
    }
}

bool changes_read(struct db *db, struct changes_cursor *cursor, struct catalog_update *update,
                  GError **error)
{
    struct changes_cursor last = *cursor;
    *cursor = (struct changes_cursor){0};
    if (!last.generation && !schema_check(db, &fleet_schema, error))
        return false;
    g_autoptr(PGresult) counter =
        db_query(db, error, "SELECT version FROM hookfleet.directory_version");
    if (!counter)
        return false;

    struct changes_cursor now = {db_generation(db), db_get_int(counter, 0, 0)};
    update->is_whole = now.generation != last.generation || now.version < last.version;
    int64_t after = update->is_whole ? 0 : last.version;
    if (now.version > after && (!read_pages(db, accounts_sql, after, add_account, update, error) ||
                                !read_pages(db, webhooks_sql, after, add_webhook, update, error)))
        return false;
    *cursor = now;
    return true;
}
