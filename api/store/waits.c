#include "api/store/waits.h"

#include "api/store/history.h"
#include "api/store/same_event.h"
#include "common/db/array.h"

/* Each takes an array of ids, and its rows begin with a place in that array. */
static const char deliveries_sql[] =
    "SELECT place - 1, waiting_for, waiting_detail, hookfleet.unix_ms(next_attempt_at),"
    " hookfleet.unix_ms(parked_at)"
    " FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (delivery, place),"
    " LATERAL (SELECT * FROM hookfleet.waiting_list WHERE id = delivery OFFSET 0) waiting";

static const char webhooks_sql[] =
    "SELECT place - 1, count, hookfleet.unix_ms(oldest_at), waiting_for, waiting_detail"
    " FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (webhook, place)"
    " LEFT JOIN LATERAL (SELECT * FROM hookfleet.backlog_list WHERE webhook_id = webhook OFFSET 0)"
    "  waiting ON true";

/* Deliveries of one event are asked about together, since an id can be very common. */
static const char resolutions_sql[] =
    "SELECT unnest(places) - 1, other.id, other.status FROM ("
    " SELECT array_agg(place) AS places, webhook_id, event_id, event_type,"
    "  (array_agg(body_id))[1] AS body_id"
    " FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (delivery, place),"
    " LATERAL (SELECT * FROM hookfleet.deliveries WHERE id = delivery OFFSET 0) d"
    " GROUP BY webhook_id, event_id, event_type, hookfleet.event_source(body_id)) d,"
    " LATERAL (SELECT * FROM" SAME_EVENT_AT(
        "d.webhook_id",
        "status::text IN ('PENDING', 'DELIVERED')") "  ORDER BY status DESC, id DESC LIMIT 1) other";

/* The caller frees the array, which borrows the objects. */
static GPtrArray *objects_in(json_object *shown)
{
    GPtrArray *objects = g_ptr_array_new();
    if (!json_object_is_type(shown, json_type_array))
        g_ptr_array_add(objects, shown);
    else
        for (size_t i = 0; i < json_object_array_length(shown); i++)
            g_ptr_array_add(objects, json_object_array_get_idx(shown, i));
    return objects;
}

static PGresult *query_about(struct db *db, const char *sql, const GPtrArray *objects,
                             GError **error)
{
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (guint i = 0; i < objects->len; i++) {
        struct uuid id = {{0}};
        uuid_parse(json_get_text(objects->pdata[i], "id"), &id);
        db_array_add(&ids, span_of(&id, sizeof id));
    }
    PGresult *rows = db_query(db, error, sql, db_array_param(&ids));
    db_array_clear(&ids);
    return rows;
}

bool waits_add_to_deliveries(struct db *db, json_object *deliveries, GError **error)
{
    g_autoptr(GPtrArray) all = objects_in(deliveries);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        json_set_text(all->pdata[i], "waitingFor", NULL);
        json_set_text(all->pdata[i], "waitingDetail", NULL);
        json_set_text(all->pdata[i], "waitingSince", NULL);
        if (history_status_named(json_get_text(all->pdata[i], "status")) == IS_PENDING)
            g_ptr_array_add(pending, all->pdata[i]);
    }
    if (pending->len == 0)
        return true;
    g_autoptr(PGresult) rows =
        history_prefer_indexes(db, error) ? query_about(db, deliveries_sql, pending, error) : NULL;
    for (int row = 0; row < PQntuples(rows); row++) {
        json_object *delivery = pending->pdata[db_get_int(rows, row, 0)];
        json_set_text(delivery, "waitingFor", db_get_text(rows, row, 1));
        json_set_text(delivery, "waitingDetail", db_get_text(rows, row, 2));
        json_set_time(delivery, "nextAttemptAt", db_get_int(rows, row, 3));
        json_set_time(delivery, "waitingSince", db_get_int(rows, row, 4));
    }
    return rows != NULL;
}

bool waits_add_resolutions(struct db *db, json_object *deliveries, GError **error)
{
    g_autoptr(GPtrArray) all = objects_in(deliveries);
    g_autoptr(GPtrArray) missed = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        json_object_object_add(all->pdata[i], "resolvedBy", NULL);
        if (history_status_named(json_get_text(all->pdata[i], "status")) & IS_RESENDABLE)
            g_ptr_array_add(missed, all->pdata[i]);
    }
    if (missed->len == 0)
        return true;
    g_autoptr(PGresult) rows =
        history_prefer_indexes(db, error) ? query_about(db, resolutions_sql, missed, error) : NULL;
    for (int row = 0; row < PQntuples(rows); row++) {
        json_object *other = json_object_new_object();
        json_set_text(other, "id", db_get_text(rows, row, 1));
        json_set_text(other, "status", db_get_text(rows, row, 2));
        json_object_object_add(missed->pdata[db_get_int(rows, row, 0)], "resolvedBy", other);
    }
    return rows != NULL;
}

bool waits_add_to_webhooks(struct db *db, json_object *webhooks, GError **error)
{
    g_autoptr(GPtrArray) all = objects_in(webhooks);
    g_autoptr(PGresult) rows = query_about(db, webhooks_sql, all, error);
    for (int row = 0; row < PQntuples(rows); row++) {
        json_object *backlog = json_object_new_object();
        json_set_int(backlog, "count", db_get_int(rows, row, 1));
        json_set_time(backlog, "oldestAt", db_get_int(rows, row, 2));
        json_set_text(backlog, "waitingFor", db_get_text(rows, row, 3));
        json_set_text(backlog, "waitingDetail", db_get_text(rows, row, 4));
        json_object_object_add(all->pdata[db_get_int(rows, row, 0)], "backlog", backlog);
    }
    return rows != NULL;
}
