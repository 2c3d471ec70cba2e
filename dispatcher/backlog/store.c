#include "dispatcher/backlog/store.h"

#include "common/db/array.h"

/* The statistics of a queue are always stale, so the planner is left no choice but the indexes. */
static const char planning_sql[] =
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off";

/* Sizes vary, so a row count bounds nothing: past $7 bytes they come without their records. */
static const char pages_sql[] =
    "SELECT request - 1, hookfleet.unix_ms(waiting_since), position, delivery_id, attempts::int8,"
    " CASE WHEN sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size < $7 THEN record END"
    " FROM unnest($1::uuid[], $2::timestamptz[], $3::int8[], $4::timestamptz[], $5::int8[])"
    "  WITH ORDINALITY AS page (webhook, after_time, after_position, waiting_by, most, request),"
    " LATERAL (SELECT *, octet_length(record) AS size FROM hookfleet.backlog"
    "  WHERE webhook_id = webhook AND (waiting_since, position) > (after_time, after_position)"
    "  AND waiting_since <= coalesce(waiting_by, 'infinity') AND position <> ALL ($6::int8[])"
    "  ORDER BY waiting_since, position LIMIT most) found";

static const char delete_sql[] =
    "DELETE FROM hookfleet.backlog WHERE ctid = ANY (ARRAY("
    " SELECT (SELECT ctid FROM hookfleet.backlog WHERE (delivery_id, attempts) = (id, made))"
    " FROM unnest($1::uuid[], $2::int4[]) AS finished (id, made)))";

/* One that is locked is left for a later round, so that this cannot deadlock. */
static const char causes_sql[] =
    "UPDATE hookfleet.backlogs SET changed_in = pg_current_xact_id(),"
    " cause = told.cause::hookfleet.wait_cause, detail = told.detail"
    " FROM unnest($1::uuid[], $2::text[], $3::text[]) AS told (webhook, cause, detail),"
    " LATERAL (SELECT FROM hookfleet.backlogs WHERE webhook_id = webhook"
    "  FOR UPDATE SKIP LOCKED) unlocked WHERE webhook_id = webhook";

/* The row with no webhook brings the snapshot. */
static const char summaries_sql[] =
    "SELECT NULL, 0, 0, 0, pg_current_snapshot()::text UNION ALL"
    " SELECT webhook_id, count, bytes, hookfleet.unix_ms(oldest_at), cause::text"
    " FROM hookfleet.backlogs"
    " WHERE $1::pg_snapshot IS NULL OR NOT pg_visible_in_snapshot(changed_in, $1)";

static struct span span_of_id(const struct uuid *id)
{
    return span_of(id->bytes, sizeof id->bytes);
}

static void take_rows(const PGresult *pages, struct round *round)
{
    for (int row = 0; row < PQntuples(pages); row++) {
        struct found_row found = {
            .request = (guint)db_get_binary_int(pages, row, 0),
            .place = {db_get_binary_int(pages, row, 1), db_get_binary_int(pages, row, 2)},
            .key.attempts = (unsigned)db_get_binary_int(pages, row, 4),
            .record = db_get_binary(pages, row, 5),
        };
        uuid_from_bytes(db_get_binary(pages, row, 3), &found.key.delivery);
        g_array_append_val(round->rows, found);
    }
}

static bool read_pages(struct backlog_store *store, struct db *db, struct round *round,
                       GError **error)
{
    if (round->requests->len == 0)
        return true;
    const enum db_element types[] = {DB_UUID,        DB_TIMESTAMPTZ, DB_INT8,
                                     DB_TIMESTAMPTZ, DB_INT8,        DB_INT8};
    struct db_array columns[G_N_ELEMENTS(types)];
    struct db_param params[G_N_ELEMENTS(types) + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        db_array_init(&columns[i], types[i]);
    for (guint i = 0; i < round->requests->len; i++) {
        const struct page_request *request =
            &g_array_index(round->requests, struct page_request, i);
        db_array_add(&columns[0], span_of_id(&request->webhook));
        db_array_add_time(&columns[1], request->after.waiting_since);
        db_array_add_int(&columns[2], request->after.position);
        db_array_add_time(&columns[3], request->waiting_by);
        db_array_add_int(&columns[4], request->limit);
    }
    for (guint i = 0; i < round->in_hand->len; i++)
        db_array_add_int(&columns[5], g_array_index(round->in_hand, int64_t, i));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        params[i] = db_array_param(&columns[i]);
    params[G_N_ELEMENTS(types)] = db_int((int64_t)round->max_bytes);
    store->pages = db_query_binary(db, pages_sql, params, G_N_ELEMENTS(params), error);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        db_array_clear(&columns[i]);
    take_rows(store->pages, round);
    return store->pages != NULL;
}

static bool delete_finished(struct db *db, const GArray *finished, GError **error)
{
    struct db_array ids;
    struct db_array attempts;
    db_array_init(&ids, DB_UUID);
    db_array_init(&attempts, DB_INT4);
    for (guint i = 0; i < finished->len; i++) {
        const struct row_key *key = &g_array_index(finished, struct row_key, i);
        db_array_add(&ids, span_of_id(&key->delivery));
        db_array_add_int(&attempts, key->attempts);
    }
    bool deleted = finished->len == 0 || db_execute(db, error, delete_sql, db_array_param(&ids),
                                                    db_array_param(&attempts));
    db_array_clear(&ids);
    db_array_clear(&attempts);
    return deleted;
}

static bool store_causes(struct db *db, const GArray *updates, GError **error)
{
    struct db_array ids;
    struct db_array causes;
    struct db_array details;
    db_array_init(&ids, DB_UUID);
    db_array_init(&causes, DB_TEXT);
    db_array_init(&details, DB_TEXT);
    for (guint i = 0; i < updates->len; i++) {
        const struct cause_update *update = &g_array_index(updates, struct cause_update, i);
        db_array_add(&ids, span_of_id(&update->webhook));
        db_array_add(&causes, span_of_text(update->cause));
        db_array_add(&details, span_of_text(update->detail));
    }
    bool stored =
        updates->len == 0 || db_execute(db, error, causes_sql, db_array_param(&ids),
                                        db_array_param(&causes), db_array_param(&details));
    db_array_clear(&ids);
    db_array_clear(&causes);
    db_array_clear(&details);
    return stored;
}

/* Reading comes first, so that the summaries are locked only for a moment. */
static bool read_and_write(struct backlog_store *store, struct db *db, struct round *round,
                           GError **error)
{
    if (!round->requests->len && !round->finished->len && !round->causes->len)
        return true;
    bool done = db_begin(db, error) && db_script(db, planning_sql, error) &&
                read_pages(store, db, round, error) &&
                delete_finished(db, round->finished, error) &&
                store_causes(db, round->causes, error) && db_commit(db, error);
    db_rollback(db);
    return done;
}

static bool read_summaries(struct backlog_store *store, struct db *db, struct round *round,
                           GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(db, error, summaries_sql, db_text(round->is_whole ? NULL : store->snapshot));
    for (int row = 0; row < PQntuples(rows); row++) {
        if (!db_get_text(rows, row, 0)) {
            g_free(store->snapshot);
            store->snapshot = g_strdup(db_get_text(rows, row, 4));
            continue;
        }
        struct backlog_summary summary = {db_get_uuid(rows, row, 0), db_get_int(rows, row, 1),
                                          db_get_int(rows, row, 2), db_get_int(rows, row, 3),
                                          g_intern_string(db_get_text(rows, row, 4))};
        g_array_append_val(round->summaries, summary);
    }
    return rows != NULL;
}

bool backlog_store_run(struct backlog_store *store, struct db *db, struct round *round,
                       GError **error)
{
    return read_and_write(store, db, round, error) && read_summaries(store, db, round, error);
}

void backlog_store_end_round(struct backlog_store *store)
{
    g_clear_pointer(&store->pages, PQclear);
}

void backlog_store_clear(struct backlog_store *store)
{
    backlog_store_end_round(store);
    g_clear_pointer(&store->snapshot, g_free);
}
