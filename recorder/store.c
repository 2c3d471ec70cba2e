#include "recorder/store.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "recorder/announcements.h"
#include "recorder/delivery_store.h"
#include "recorder/event_store.h"
#include "recorder/table.h"

#define CAREFUL_MS (30 * SECOND_MS)

static void fill_bodies(struct db_array *columns, const void *source)
{
    const struct batch *batch = source;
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
    .types = {DB_UUID, DB_TEXT, DB_BYTEA, DB_TEXT},
    .fill = fill_bodies,
    .sql = "INSERT INTO hookfleet.loose_bodies (id, content_type, body, attributes)"
           " SELECT unnest($1::uuid[]), unnest($2::text[]), unnest($3::bytea[]), unnest($4::text[])"
           " ON CONFLICT DO NOTHING",
    .copy =
        "COPY hookfleet.loose_bodies (id, content_type, body, attributes) FROM STDIN (FORMAT binary)",
};

static void fill_announcements(struct db_array *columns, const void *source)
{
    const struct batch *batch = source;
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
    .types = {DB_UUID, DB_UUID, DB_UUID, DB_TEXT, DB_TEXT, DB_TIMESTAMPTZ, DB_TIMESTAMPTZ},
    .fill = fill_announcements,
    .sql =
        "INSERT INTO hookfleet.announcements (delivery_ids, webhook_ids, body_ids, event_ids,"
        " event_types, due_times, appended_at) VALUES ($1, $2, $3, $4, $5, $6, ($7::timestamptz[])[1])",
};

static void fill_days(struct db_array *columns, const void *source)
{
    const struct batch *batch = source;
    g_autoptr(GArray) list = batch_days(batch);
    for (guint i = 0; i < list->len; i++) {
        const struct batch_day *day = &g_array_index(list, struct batch_day, i);
        db_array_add_int(&columns[0], day->number * DAY_MS / SECOND_MS);
        db_array_add_int(&columns[1], day->has_bodies);
        db_array_add_int(&columns[2], batch->waiting_since / SECOND_MS);
    }
}

static const struct table days = {
    .types = {DB_INT8, DB_INT8, DB_INT8},
    .fill = fill_days,
    .sql =
        "SELECT hookfleet.keep_day(to_timestamp(start), has_bodies = 1, now() - to_timestamp(since))"
        " FROM unnest($1::int8[], $2::int8[], $3::int8[]) AS day (start, has_bodies, since)",
};

static bool write_tables(struct db *db, struct batch *batch, bool expects_repeats, GError **error)
{
    batch_sort(batch);
    if (!table_write(db, &days, batch, expects_repeats, error))
        return false;
    batch_set_aside(batch, HEAVY_RESULTS);
    return event_store_write(db, batch, expects_repeats, error) &&
           table_write(db, &bodies, batch, expects_repeats, error) &&
           table_write(db, &announcements, batch, expects_repeats, error) &&
           delivery_store_write(db, batch, expects_repeats, error);
}

bool store_write(struct store *store, struct db *db, struct batch *batch, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (write_tables(db, batch, clock_steady() < store->careful_until, &failure))
        return true;
    if (error_is(failure, ERROR_CONFLICT)) {
        log_debug("history is written without COPY for a while: %s", failure->message);
        store->careful_until = clock_steady() + CAREFUL_MS;
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
