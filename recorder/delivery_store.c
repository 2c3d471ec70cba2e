#include "recorder/delivery_store.h"

#include "recorder/announcements.h"
#include "recorder/table.h"

#define DELIVERY_COLUMNS \
    "(id, webhook_id, body_id, resend_of, next_attempt_at, status, reason, attempt_count," \
    " event_id, event_type, attempt_started_at, attempt_duration_ms, attempt_http_status," \
    " attempt_snippet)"

#define ATTEMPTS \
    "hookfleet.separate_attempts (delivery_id, started_at, number, duration_ms, http_status," \
    " error, error_detail, response_snippet)"

/* By protobuf's numbers. */
static const char *const status_names[] = {"PENDING", "SKIPPED", "FAILED", "DELIVERED"};
static const char *const reason_names[] = {NULL,      "lost",     "expired", "exhausted", "blocked",
                                           "refused", "disabled", "deleted", "oversized"};

static void add_inner_attempt(struct db_array *columns, const Hookfleet__V1__Attempt *attempt)
{
    if (!attempt) {
        for (int i = 0; i < 4; i++)
            db_array_add(&columns[i], span_of(NULL, 0));
        return;
    }
    db_array_add_time(&columns[0], attempt->started_at);
    db_array_add_int(&columns[1], attempt->duration_ms);
    db_array_add_int(&columns[2], attempt->http_status);
    db_array_add(&columns[3], or_null(span_of_binary(attempt->response_snippet)));
}

static void fill_deliveries(struct db_array *columns, const void *source)
{
    const GPtrArray *rows = source;
    for (guint i = 0; i < rows->len; i++) {
        const result_t *row = rows->pdata[i];
        db_array_add(&columns[0], span_of_binary(row->delivery_id));
        db_array_add(&columns[1], span_of_binary(row->webhook_id));
        db_array_add(&columns[2], span_of_binary(row->body_id));
        db_array_add(&columns[3], or_null(span_of_binary(row->resend_of)));
        db_array_add_time(&columns[4], row->next_attempt_at);
        db_array_add(&columns[5], span_of_text(status_names[row->status]));
        db_array_add(&columns[6], span_of_text(reason_names[row->reason]));
        db_array_add_int(&columns[7], row->attempt_count);
        db_array_add(&columns[8], span_of_text(row->event_id));
        db_array_add(&columns[9], span_of_text(row->event_type));
        add_inner_attempt(&columns[10], row->attempt);
    }
}

/* A row that holds an attempt is DELIVERED, so a second attempt that comes to go inside it, as
 * after a crash, changes nothing. It is stored apart. */
static const struct table deliveries = {
    .types = {DB_UUID, DB_UUID, DB_UUID, DB_UUID, DB_TIMESTAMPTZ, DB_TEXT, DB_TEXT, DB_INT4,
              DB_TEXT, DB_TEXT, DB_TIMESTAMPTZ, DB_INT4, DB_INT4, DB_BYTEA},
    .fill = fill_deliveries,
    .sql =
        "WITH written AS (INSERT INTO hookfleet.deliveries AS old " DELIVERY_COLUMNS
        " SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::uuid[]), unnest($4::uuid[]),"
        " unnest($5::timestamptz[]),"
        " unnest($6::text[])::hookfleet.status, unnest($7::text[])::hookfleet.reason,"
        " unnest($8::int4[]), unnest($9::text[]), unnest($10::text[]), unnest($11::timestamptz[]),"
        " unnest($12::int4[]), unnest($13::int4[]), unnest($14::bytea[])"
        " ON CONFLICT (id) DO UPDATE SET"
        " attempt_started_at = coalesce(old.attempt_started_at, excluded.attempt_started_at),"
        " attempt_duration_ms = coalesce(old.attempt_duration_ms, excluded.attempt_duration_ms),"
        " attempt_http_status = coalesce(old.attempt_http_status, excluded.attempt_http_status),"
        " attempt_snippet = coalesce(old.attempt_snippet, excluded.attempt_snippet),"
        " status = greatest(old.status, excluded.status),"
        " reason = CASE WHEN excluded.status > old.status THEN excluded.reason"
        "  WHEN excluded.status < old.status THEN old.reason"
        "  ELSE greatest(old.reason, excluded.reason) END,"
        " attempt_count = greatest(old.attempt_count, excluded.attempt_count),"
        " next_attempt_at = CASE WHEN greatest(old.status, excluded.status) > 'PENDING' THEN NULL"
        "  WHEN excluded.attempt_count > old.attempt_count THEN excluded.next_attempt_at"
        "  ELSE greatest(old.next_attempt_at, excluded.next_attempt_at) END"
        " WHERE excluded.status > old.status OR excluded.attempt_count > old.attempt_count"
        "  OR excluded.status = old.status AND (excluded.reason > old.reason"
        "   OR excluded.attempt_count = old.attempt_count"
        "   AND excluded.next_attempt_at > coalesce(old.next_attempt_at, '-infinity'))"
        " RETURNING id)"
        " INSERT INTO " ATTEMPTS
        " SELECT id, started_at, 1, duration_ms, http_status, NULL, NULL, snippet"
        " FROM unnest($1, $11, $12, $13, $14) AS new (id, started_at, duration_ms, http_status, snippet)"
        " WHERE started_at IS NOT NULL AND (SELECT count(*) FROM written) < cardinality($1)"
        " AND id NOT IN (SELECT id FROM written) ON CONFLICT DO NOTHING",
    .copy = "COPY hookfleet.deliveries " DELIVERY_COLUMNS " FROM STDIN (FORMAT binary)",
};

static void add_attempt(struct db_array *columns, const result_t *result)
{
    const Hookfleet__V1__Attempt *attempt = result->attempt;
    db_array_add(&columns[0], span_of_binary(result->delivery_id));
    db_array_add_time(&columns[1], attempt->started_at);
    db_array_add_int(&columns[2], result->attempt_count);
    db_array_add_int(&columns[3], attempt->duration_ms);
    if (attempt->http_status)
        db_array_add_int(&columns[4], attempt->http_status);
    else
        db_array_add(&columns[4], span_of(NULL, 0));
    db_array_add(&columns[5], span_of_text(attempt_error_name(attempt->error)));
    db_array_add(&columns[6], or_null(span_of_text(attempt->error_detail)));
    db_array_add(&columns[7], or_null(span_of_binary(attempt->response_snippet)));
}

static void fill_attempts(struct db_array *columns, const void *source)
{
    const struct batch *batch = source;
    for (guint i = 0, end = 0; i < batch->results->len;) {
        const Hookfleet__V1__Attempt *inner = batch_next_delivery(batch, &end).attempt;
        for (; i < end; i++) {
            const result_t *result = batch->results->pdata[i];
            if (result->attempt && result->attempt != inner)
                add_attempt(columns, result);
        }
    }
}

static const struct table attempts = {
    .types = {DB_UUID, DB_TIMESTAMPTZ, DB_INT4, DB_INT4, DB_INT4, DB_TEXT, DB_TEXT, DB_BYTEA},
    .fill = fill_attempts,
    .sql =
        "INSERT INTO " ATTEMPTS
        " SELECT unnest($1::uuid[]), unnest($2::timestamptz[]), unnest($3::int4[]), unnest($4::int4[]),"
        " unnest($5::int4[]), unnest($6::text[])::hookfleet.attempt_error, unnest($7::text[]),"
        " unnest($8::bytea[]) ON CONFLICT DO NOTHING",
    .copy = "COPY " ATTEMPTS " FROM STDIN (FORMAT binary)",
};

static int webhook_compare(const void *left, const void *right)
{
    return memcmp((*(result_t *const *)left)->webhook_id.data,
                  (*(result_t *const *)right)->webhook_id.data, sizeof(struct uuid));
}

/* The range keeps other days out of it. The subquery keeps the planner from weighing each id. */
static const char known_sql[] =
    "SELECT id FROM hookfleet.deliveries"
    " WHERE id BETWEEN $2 AND $3 AND id = ANY ((SELECT $1::uuid[])::uuid[])";

static const struct uuid *id_at(const GPtrArray *rows, guint index)
{
    return (const struct uuid *)((const result_t *)rows->pdata[index])->delivery_id.data;
}

/* The set of those ids that have a row. */
static GHashTable *find_known(struct db *db, const GPtrArray *rows, GError **error)
{
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (guint i = 0; i < rows->len; i++)
        db_array_add(&ids, span_of(id_at(rows, i), sizeof(struct uuid)));
    g_autoptr(PGresult) found =
        db_query(db, error, known_sql, db_array_param(&ids), db_uuid(id_at(rows, 0)),
                 db_uuid(id_at(rows, rows->len - 1)));
    db_array_clear(&ids);
    GHashTable *known = found ? g_hash_table_new_full(uuid_hash, uuid_equal, g_free, NULL) : NULL;
    for (int row = 0; row < PQntuples(found); row++) {
        struct uuid id = db_get_uuid(found, row, 0);
        g_hash_table_add(known, g_memdup2(&id, sizeof id));
    }
    return known;
}

/* Copies the rows that are new, which costs a third less than the general statement. They go by
 * webhook, so that those which share an index page follow each other.
 *
 * That is not the order in which others lock rows, so it gives up long before PostgreSQL would
 * look for a deadlock, and the batch is written again in that order. */
static bool write_new_apart(struct db *db, const GPtrArray *rows, GError **error)
{
    g_autoptr(GHashTable) known = find_known(db, rows, error);
    if (!known)
        return false;
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(g_hash_table_contains(known, id_at(rows, i)) ? old : fresh, rows->pdata[i]);
    g_ptr_array_sort(fresh, webhook_compare);
    g_autoptr(GError) failure = NULL;
    if (db_script(db, "SET LOCAL lock_timeout = '100ms'", &failure) &&
        table_write(db, &deliveries, fresh, false, &failure) &&
        table_write(db, &deliveries, old, true, &failure) &&
        db_script(db, "SET LOCAL lock_timeout TO DEFAULT", &failure))
        return true;
    if (error_is(failure, ERROR_UNAVAILABLE)) /* as a lock's timeout is */
        failure->code = ERROR_CONFLICT;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool delivery_store_write(struct db *db, const struct batch *batch, bool expects_repeats,
                          GError **error)
{
    g_autofree result_t *merged = g_new(result_t, batch->results->len);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < batch->results->len;) {
        merged[rows->len] = batch_next_delivery(batch, &i);
        g_ptr_array_add(rows, &merged[rows->len]);
    }
    bool is_heavy = batch->results->len >= HEAVY_RESULTS;
    return (is_heavy && !expects_repeats ? write_new_apart(db, rows, error)
                                         : table_write(db, &deliveries, rows, true, error)) &&
           table_write(db, &attempts, batch, expects_repeats, error);
}
