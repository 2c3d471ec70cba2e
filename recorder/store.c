#include "recorder/store.h"

#include "common/base/clock.h"
#include "common/db/array.h"
#include "recorder/announcements.h"
#include "recorder/event_store.h"

#define CAREFUL_MS (30 * SECOND_MS)
#define MAX_COLUMNS 14

#define ATTEMPTS \
    "hookfleet.separate_attempts (delivery_id, started_at, number, duration_ms, http_status," \
    " error, error_detail, response_snippet)"

/* One statement's rows, a column to an array. */
struct table {
    const char *sql;
    enum db_element types[MAX_COLUMNS]; /* ends early with 0 */
    void (*fill)(struct db_array *columns, const struct batch *batch);
    const char *copy; /* NULL, or a cheaper statement that fails on a row that is there already */
};

static struct span or_null(struct span bytes)
{
    return bytes.size > 0 ? bytes : span_of(NULL, 0);
}

static void fill_bodies(struct db_array *columns, const struct batch *batch)
{
    const GPtrArray *bodies = batch->bodies;
    for (guint i = 0; i < bodies->len; i++) {
        const body_t *body = bodies->pdata[i];
        db_array_add(&columns[0], span_of_binary(body->id));
        db_array_add(&columns[1], span_of_text(body->content_type));
        db_array_add(&columns[2], span_of_binary(body->bytes));
        db_array_add(&columns[3], or_null(span_of_text(body->attributes)));
    }
}

static const struct table bodies = {
    "INSERT INTO hookfleet.loose_bodies (id, content_type, body, attributes)"
    " SELECT unnest($1::uuid[]), unnest($2::text[]), unnest($3::bytea[]), unnest($4::text[])"
    " ON CONFLICT DO NOTHING",
    {DB_UUID, DB_TEXT, DB_BYTEA, DB_TEXT},
    fill_bodies,
    "COPY hookfleet.loose_bodies (id, content_type, body, attributes) FROM STDIN (FORMAT binary)",
};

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

static void fill_deliveries(struct db_array *columns, const struct batch *batch)
{
    for (guint i = 0; i < batch->results->len;) {
        result_t row = batch_next_delivery(batch, &i);
        db_array_add(&columns[0], span_of_binary(row.delivery_id));
        db_array_add(&columns[1], span_of_binary(row.webhook_id));
        db_array_add(&columns[2], span_of_binary(row.body_id));
        db_array_add(&columns[3], or_null(span_of_binary(row.resend_of)));
        db_array_add_time(&columns[4], row.next_attempt_at);
        db_array_add_int(&columns[5], row.status);
        db_array_add_int(&columns[6], row.reason);
        db_array_add_int(&columns[7], row.attempt_count);
        db_array_add(&columns[8], span_of_text(row.event_id));
        db_array_add(&columns[9], span_of_text(row.event_type));
        add_inner_attempt(&columns[10], row.attempt);
    }
}

/* Enumerations come as protobuf's numbers. An index of 0 gives NULL.
 *
 * A row that holds an attempt is DELIVERED, so a second attempt that comes to go inside it, as
 * after a crash, changes nothing. It is stored apart. */
static const struct table deliveries = {
    "WITH written AS (INSERT INTO hookfleet.deliveries AS old (id, webhook_id, body_id, resend_of, next_attempt_at,"
    " status, reason, attempt_count, event_id, event_type, attempt_started_at,"
    " attempt_duration_ms, attempt_http_status, attempt_snippet)"
    " SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::uuid[]), unnest($4::uuid[]),"
    " unnest($5::timestamptz[]),"
    " ('{PENDING,SKIPPED,FAILED,DELIVERED}'::hookfleet.status[])[unnest($6::int8[]) + 1],"
    " ('{lost,expired,exhausted,blocked,refused,disabled,deleted,oversized}'::hookfleet.reason[])"
    "  [unnest($7::int8[])],"
    " unnest($8::int8[]), unnest($9::text[]), unnest($10::text[]), unnest($11::timestamptz[]),"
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
    {DB_UUID, DB_UUID, DB_UUID, DB_UUID, DB_TIMESTAMPTZ, DB_INT8, DB_INT8, DB_INT8, DB_TEXT,
     DB_TEXT, DB_TIMESTAMPTZ, DB_INT4, DB_INT4, DB_BYTEA},
    fill_deliveries,
    NULL,
};

static void fill_announcements(struct db_array *columns, const struct batch *batch)
{
    for (guint i = 0; i < batch->announcements->len; i++) {
        const result_t *result = batch->announcements->pdata[i];
        db_array_add(&columns[0], span_of_binary(result->delivery_id));
        db_array_add(&columns[1], span_of_binary(result->webhook_id));
        db_array_add(&columns[2], span_of_binary(result->body_id));
        db_array_add(&columns[3], span_of_text(result->event_id));
        db_array_add(&columns[4], span_of_text(result->event_type));
        db_array_add_time(&columns[5], result->next_attempt_at);
    }
    db_array_add_time(&columns[6], MIN(batch->waiting_since, clock_now()));
}

static const struct table announcements = {
    "INSERT INTO hookfleet.announcements (delivery_ids, webhook_ids, body_ids, event_ids,"
    " event_types, due_times, appended_at) VALUES ($1, $2, $3, $4, $5, $6, ($7::timestamptz[])[1])",
    {DB_UUID, DB_UUID, DB_UUID, DB_TEXT, DB_TEXT, DB_TIMESTAMPTZ, DB_TIMESTAMPTZ},
    fill_announcements,
    NULL,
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

static void fill_attempts(struct db_array *columns, const struct batch *batch)
{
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
    "INSERT INTO " ATTEMPTS
    " SELECT unnest($1::uuid[]), unnest($2::timestamptz[]), unnest($3::int4[]), unnest($4::int4[]),"
    " unnest($5::int4[]), unnest($6::text[])::hookfleet.attempt_error, unnest($7::text[]),"
    " unnest($8::bytea[]) ON CONFLICT DO NOTHING",
    {DB_UUID, DB_TIMESTAMPTZ, DB_INT4, DB_INT4, DB_INT4, DB_TEXT, DB_TEXT, DB_BYTEA},
    fill_attempts,
    "COPY " ATTEMPTS " FROM STDIN (FORMAT binary)",
};

static void fill_days(struct db_array *columns, const struct batch *batch)
{
    g_autoptr(GArray) list = batch_days(batch);
    for (guint i = 0; i < list->len; i++) {
        const struct batch_day *day = &g_array_index(list, struct batch_day, i);
        db_array_add_int(&columns[0], day->number * DAY_MS / SECOND_MS);
        db_array_add_int(&columns[1], day->has_bodies);
        db_array_add_int(&columns[2], batch->waiting_since / SECOND_MS);
    }
}

static const struct table days = {
    "SELECT hookfleet.keep_day(to_timestamp(start), has_bodies = 1, now() - to_timestamp(since))"
    " FROM unnest($1::int8[], $2::int8[], $3::int8[]) AS day (start, has_bodies, since)",
    {DB_INT8, DB_INT8, DB_INT8},
    fill_days,
    NULL,
};

static bool write_table(struct db *db, const struct table *table, const struct batch *batch,
                        bool expects_repeats, GError **error)
{
    struct db_array columns[MAX_COLUMNS] = {0};
    struct db_param params[MAX_COLUMNS];
    size_t count = 0;
    for (; count < MAX_COLUMNS && table->types[count]; count++)
        db_array_init(&columns[count], table->types[count]);
    table->fill(columns, batch);
    for (size_t i = 0; i < count; i++)
        params[i] = db_array_param(&columns[i]);
    bool may_copy = table->copy && !expects_repeats;
    bool written = columns[0].count == 0 ||
                   (may_copy ? db_array_copy(db, table->copy, columns, count, error)
                             : db_execute_params(db, table->sql, params, count, error));
    for (size_t i = 0; i < count; i++)
        db_array_clear(&columns[i]);
    return written;
}

static bool write_tables(struct db *db, struct batch *batch, bool expects_repeats, GError **error)
{
    batch_sort(batch);
    if (!write_table(db, &days, batch, expects_repeats, error))
        return false;
    batch_set_aside(batch, HEAVY_RESULTS);
    return event_store_write(db, batch->events, expects_repeats, error) &&
           write_table(db, &bodies, batch, expects_repeats, error) &&
           write_table(db, &announcements, batch, expects_repeats, error) &&
           write_table(db, &deliveries, batch, expects_repeats, error) &&
           write_table(db, &attempts, batch, expects_repeats, error);
}

bool store_write(struct store *store, struct db *db, struct batch *batch, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (write_tables(db, batch, clock_steady() < store->careful_until, &failure))
        return true;
    if (error_is(failure, ERROR_CONFLICT))
        store->careful_until = clock_steady() + CAREFUL_MS;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
