#include "api/store/history.h"

#include "common/db/array.h"

/* How many failed or skipped deliveries one search looks at for unresolved ones. */
#define MOST_EXAMINED 1000

#define COLUMNS \
    "d.id, d.webhook_id, d.body_id, d.event_id, d.event_type, d.status, d.reason," \
    " d.attempt_count, hookfleet.unix_ms(d.next_attempt_at), d.resend_of"

/* The deliveries of d's event to d's webhook, as `other`. Emitters often use an order's id for each
 * of its events, so the type counts too, and so does a CloudEvent's source where both have one.
 * OFFSET 0 keeps the planner off the index of types. */
#define SAME_EVENT \
    " (SELECT * FROM hookfleet.deliveries WHERE event_id = d.event_id" \
    "  AND webhook_id = d.webhook_id OFFSET 0) other WHERE other.event_type = d.event_type" \
    " AND (other.body_id = d.body_id OR (hookfleet.event_source(other.body_id)" \
    "  <> hookfleet.event_source(d.body_id)) IS NOT TRUE)"

static const char *const status_names[] = {"PENDING", "SKIPPED", "FAILED", "DELIVERED"};

unsigned history_status_named(const char *name)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(status_names); i++) {
        if (g_ascii_strcasecmp(name, status_names[i]) == 0)
            return 1U << i;
    }
    return 0;
}

static char *status_array(unsigned statuses)
{
    GString *array = g_string_new("{");
    for (unsigned i = 0; i < G_N_ELEMENTS(status_names); i++) {
        if (statuses >> i & 1)
            g_string_append_printf(array, "%s%s", array->len > 1 ? "," : "", status_names[i]);
    }
    return g_string_free(g_string_append_c(array, '}'), FALSE);
}

void found_clear(struct found *found)
{
    PQclear(found->rows);
}

bool history_prefer_indexes(struct db *db, GError **error)
{
    return db_script(db, "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off",
                     error);
}

/* Where candidates come from: one source for each index. ANY(ARRAY[...]) keeps webhook_id in the
 * sort order, which the primary key cannot supply: walking that instead would read every webhook's
 * rows. OFFSET 0 shields an event's few rows from such a plan. */
static char *source_sql(const struct search *search, const char *direction)
{
    if (search->event.one)
        return g_strdup("(SELECT * FROM hookfleet.deliveries"
                        "  WHERE event_id IN ($2, $11) AND webhook_id = $1 OFFSET 0) d");
    bool by_type = search->event_type && search->statuses == IS_ANY && !search->unresolved;
    return g_strdup_printf(
        "%s (SELECT * FROM hookfleet.deliveries WHERE webhook_id = ANY(ARRAY[$1::uuid])"
        " %s AND ($3::text IS NULL OR event_type = $3) AND id > $5 AND id < $6"
        " ORDER BY webhook_id %s, id %s LIMIT $7) d",
        by_type ? "" : "unnest($4::hookfleet.status[]) wanted, LATERAL",
        by_type ? "" : "AND status = wanted", direction, direction);
}

/* Of the candidates, yields those that match, and the last if more may lie beyond it. Every level
 * states the order, so that the planner stops looking for resolutions once the page is full. */
static char *search_sql(const struct search *search)
{
    const char *direction = search->oldest_first ? "ASC" : "DESC";
    g_autofree char *source = source_sql(search, direction);
    return g_strdup_printf(
        "SELECT " COLUMNS ", matches, position FROM ("
        " SELECT *, NOT $8 OR NOT EXISTS ("
        "  SELECT FROM" SAME_EVENT "  AND (other.status::text IN ('PENDING', 'DELIVERED')"
        "       OR other.resend_of IS NOT NULL AND other.id >= $9) OFFSET 0) AS matches"
        " FROM ("
        "  SELECT d.*, row_number() OVER (ORDER BY id %s) AS position FROM %s"
        "  WHERE ($2::text IS NULL OR event_id IN ($2, $11))"
        "  AND ($3::text IS NULL OR event_type = $3)"
        "  AND status = ANY($4::hookfleet.status[]) AND id > $5 AND id < $6"
        "  ORDER BY id %s LIMIT $7) d ORDER BY id %s OFFSET 0"
        ") d WHERE matches OR position = $7 ORDER BY id %s LIMIT $10",
        direction, source, direction, direction, direction);
}

bool history_search(struct db *db, const struct search *search, struct found *found, GError **error)
{
    g_autofree char *sql = search_sql(search);
    g_autofree char *statuses =
        status_array(search->statuses & (search->unresolved ? IS_RESENDABLE : IS_ANY));
    struct uuid resent = uuid_floor(search->resent_since ? search->resent_since : INT64_MAX);
    if (!history_prefer_indexes(db, error))
        return false;
    found->rows = db_query(db, error, sql, db_uuid(&search->webhook), db_text(search->event.one),
                           db_text(search->event_type), db_text(statuses), db_uuid(&search->after),
                           db_uuid(&search->before),
                           db_int(search->unresolved ? MOST_EXAMINED : search->limit + 1),
                           db_bool(search->unresolved), db_uuid(&resent), db_int(search->limit + 1),
                           db_text(search->event.other));
    if (!found->rows)
        return false;

    int rows = PQntuples(found->rows);
    found->count = MIN(rows, search->limit);
    found->next = NULL;
    if (rows > search->limit) {
        found->next = db_get_text(found->rows, search->limit - 1, DELIVERY_ID);
    } else if (rows > 0 && db_get_int(found->rows, rows - 1, DELIVERY_EXTRA + 1) == MOST_EXAMINED) {
        found->next = db_get_text(found->rows, rows - 1, DELIVERY_ID);
        found->count -= !db_get_bool(found->rows, rows - 1, DELIVERY_EXTRA);
    }
    return true;
}

bool history_find(struct db *db, const struct uuid *webhook, const char *id, struct found *found,
                  GError **error)
{
    struct uuid parsed;
    found->rows = db_query(db, error,
                           "SELECT " COLUMNS
                           " FROM (SELECT * FROM hookfleet.deliveries WHERE id = $1 OFFSET 0) d"
                           " WHERE webhook_id = $2",
                           db_uuid(uuid_parse(id, &parsed) ? &parsed : NULL), db_uuid(webhook));
    if (!found->rows)
        return false;
    found->count = PQntuples(found->rows);
    return found->count || refuse(error, 404, "the webhook has no such delivery");
}

bool history_find_pending(struct db *db, const struct found *original, struct found *pending,
                          GError **error)
{
    if (!history_prefer_indexes(db, error))
        return false;
    pending->rows = db_query(db, error,
                             "SELECT " COLUMNS " FROM ("
                             " SELECT found.* FROM hookfleet.deliveries d, LATERAL ("
                             "  SELECT * FROM" SAME_EVENT " AND other.status = 'PENDING') found"
                             " WHERE d.id = $1) d ORDER BY id DESC LIMIT 1",
                             db_text(db_get_text(original->rows, 0, DELIVERY_ID)));
    pending->count = pending->rows ? PQntuples(pending->rows) : 0;
    return pending->rows != NULL;
}

char *history_event_key(const PGresult *deliveries, const PGresult *bodies, int row)
{
    return g_strjoin("\n", db_get_text(deliveries, row, DELIVERY_EVENT_ID),
                     db_get_text(deliveries, row, DELIVERY_EVENT_TYPE),
                     db_get_text(bodies, row, BODY_SOURCE), NULL);
}

PGresult *history_trace(struct db *db, const char *account, struct event_ids event,
                        const struct uuid *before, int limit, GError **error)
{
    return db_query(db, error,
                    "SELECT " COLUMNS ", w.account_id"
                    " FROM (SELECT * FROM hookfleet.deliveries"
                    "  WHERE event_id IN ($1, $5) OFFSET 0) d"
                    " JOIN hookfleet.webhooks w ON w.id = d.webhook_id"
                    " WHERE d.id < $2 AND ($4::text IS NULL OR w.account_id = $4)"
                    " ORDER BY d.id DESC LIMIT $3",
                    db_text(event.one), db_uuid(before), db_int(limit), db_text(account),
                    db_text(event.other));
}

PGresult *history_read_bodies(struct call *call, struct found *found, GError **error)
{
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (int row = 0; row < found->count; row++) {
        struct uuid id = db_get_uuid(found->rows, row, DELIVERY_BODY_ID);
        db_array_add(&ids, span_of(&id, sizeof id));
    }
    size_t most = found->count > 1 ? call_reserve_page(call) : 0;
    PGresult *bodies = db_query(
        call->db, error,
        "SELECT content_type, body, attributes,"
        " CASE WHEN attributes IS NOT NULL THEN hookfleet.event_source(body_id) END FROM ("
        " SELECT *, sum(coalesce(octet_length(body), 0) + coalesce(octet_length(attributes), 0))"
        "  OVER (ORDER BY position) AS bytes"
        " FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (body_id, position)"
        " LEFT JOIN LATERAL (SELECT * FROM hookfleet.bodies WHERE id = body_id OFFSET 0) b ON true"
        ") sized WHERE position = 1 OR bytes <= $2 ORDER BY position",
        db_array_param(&ids), db_int((int64_t)most));
    db_array_clear(&ids);
    if (bodies && PQntuples(bodies) < found->count) {
        found->count = PQntuples(bodies);
        found->next = db_get_text(found->rows, found->count - 1, DELIVERY_ID);
    }
    return bodies;
}

bool history_show_progress(struct call *call, GError **error)
{
    g_autoptr(PGresult) progress = db_query(
        call->db, error, "SELECT hookfleet.unix_ms(min(as_of)) FROM hookfleet.history_progress");
    if (progress)
        json_set_time(call->answer, "historyAsOf", db_get_int(progress, 0, 0));
    return progress != NULL;
}

void history_show(json_object *item, const PGresult *deliveries, int row)
{
    struct uuid id = db_get_uuid(deliveries, row, DELIVERY_ID);
    const char *status = db_get_text(deliveries, row, DELIVERY_STATUS);
    bool is_pending = history_status_named(status) == IS_PENDING;
    json_set_text(item, "id", db_get_text(deliveries, row, DELIVERY_ID));
    json_set_text(item, "webhookId", db_get_text(deliveries, row, DELIVERY_WEBHOOK_ID));
    json_set_text(item, "eventId", db_get_text(deliveries, row, DELIVERY_EVENT_ID));
    json_set_text(item, "event", db_get_text(deliveries, row, DELIVERY_EVENT_TYPE));
    json_set_text(item, "status", status);
    json_set_text(item, "reason", db_get_text(deliveries, row, DELIVERY_REASON));
    json_set_int(item, "attemptCount", db_get_int(deliveries, row, DELIVERY_ATTEMPT_COUNT));
    json_set_time(item, "nextAttemptAt",
                  is_pending ? db_get_int(deliveries, row, DELIVERY_NEXT_ATTEMPT_AT) : 0);
    json_set_text(item, "resendOf", db_get_text(deliveries, row, DELIVERY_RESEND_OF));
    json_set_time(item, "createdAt", uuid_instant(&id));
}
