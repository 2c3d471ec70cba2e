#include "api/store/history.h"

#include "api/page.h"
#include "api/rules/type_patterns.h"
#include "api/store/same_event.h"
#include "common/db/array.h"

/* How many failed or skipped deliveries one search looks at for unresolved ones. */
#define MOST_EXAMINED 1000

/* The API's own deliveries, of an event whose id is as sending_test() makes it. */
#define IS_TEST "(body_id = id AND event_id ~ '^test_[0-9a-f-]{36}$')"

static const char *const status_names[] = {"PENDING", "SKIPPED", "FAILED", "DELIVERED"};

unsigned history_status_named(const char *name)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(status_names); i++) {
        if (g_ascii_strcasecmp(name, status_names[i]) == 0)
            return 1U << i;
    }
    return 0;
}

char *history_status_array(unsigned statuses)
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

bool found_count_page(struct found *found, int limit, int most)
{
    if (!found->rows)
        return false;
    int rows = PQntuples(found->rows);
    int last_column = PQnfields(found->rows) - 1;
    found->count = MIN(rows, limit);
    found->next = NULL;
    if (rows > limit) {
        found->next = db_get_text(found->rows, limit - 1, DELIVERY_ID);
    } else if (rows > 0 && db_get_int(found->rows, rows - 1, last_column) == most) {
        found->next = db_get_text(found->rows, rows - 1, DELIVERY_ID);
        found->count -= !db_get_bool(found->rows, rows - 1, last_column - 1);
    }
    return true;
}

bool history_prefer_indexes(struct db *db, GError **error)
{
    return db_script(db, "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off",
                     error);
}

/* Where candidates come from: one source for each index. ANY(ARRAY[...]) keeps webhook_id in the
 * sort order, which the primary key cannot supply: walking that instead would read every webhook's
 * rows. OFFSET 0 shields an event's few rows from such a plan. */
static char *source_sql(const struct search *search, const char *condition, const char *direction)
{
    if (search->event.one)
        return g_strdup("(SELECT * FROM hookfleet.deliveries"
                        "  WHERE event_id IN ($8, $11) AND webhook_id = $1 OFFSET 0) d");
    bool by_type = search->event_type && search->statuses == IS_ANY && !search->unresolved;
    return g_strdup_printf(
        "%s (SELECT * FROM hookfleet.deliveries WHERE webhook_id = ANY(ARRAY[$1::uuid])"
        " %s AND ($9::text IS NULL OR event_type = $9) AND id > $5 AND id < $6 AND %s"
        " ORDER BY webhook_id %s, id %s LIMIT $7) d",
        by_type ? "" : "unnest($4::hookfleet.status[]) wanted, LATERAL",
        by_type ? "" : "AND status = wanted", condition, direction, direction);
}

char *history_matching_sql(const struct search *search, const char *condition,
                           const char *direction)
{
    g_autofree char *source = source_sql(search, condition, direction);
    return g_strdup_printf(
        "SELECT d.* FROM %s WHERE ($8::text IS NULL OR event_id IN ($8, $11))"
        " AND ($9::text IS NULL OR event_type = $9)"
        " AND status = ANY($4::hookfleet.status[]) AND id > $5 AND id < $6 AND %s",
        source, condition);
}

/* Of the candidates, yields those that match, and the last if more may lie beyond it. Every level
 * states the order, so that the planner stops looking for resolutions once the page is full. */
static char *search_sql(const struct search *search)
{
    const char *direction = search->oldest_first ? "ASC" : "DESC";
    g_autofree char *matching = history_matching_sql(search, "true", direction);
    return g_strdup_printf(
        "WITH found AS (%s ORDER BY id %s LIMIT $7)" AS_CANDIDATES "SELECT " DELIVERY_COLUMNS
        ", matches, position FROM ("
        " SELECT *, $2 IS NULL OR " TYPE_MATCHES(
            "$12") " AND NOT ($13 AND " IS_TEST ")"
                   "  AND NOT" IS_SETTLED " AS matches"
                   " FROM (SELECT *, row_number() OVER (ORDER BY id %s) AS position FROM candidates"
                   "  ORDER BY id %s OFFSET 0) d ORDER BY id %s OFFSET 0"
                   ") d WHERE matches OR position = $7 ORDER BY id %s LIMIT $10",
        matching, direction, direction, direction, direction, direction);
}

bool history_search(struct db *db, const struct search *search, struct found *found, GError **error)
{
    g_autofree char *sql = search_sql(search);
    g_autofree char *statuses =
        history_status_array(search->statuses & (search->unresolved ? IS_RESENDABLE : IS_ANY));
    struct uuid resent = uuid_floor(search->resent_since ? search->resent_since : INT64_MAX);
    if (!history_prefer_indexes(db, error))
        return false;
    found->rows = db_query(
        db, error, sql, db_uuid(&search->webhook),
        db_text(search->unresolved ? "{PENDING,DELIVERED}" : NULL), db_uuid(&resent),
        db_text(statuses), db_uuid(&search->after), db_uuid(&search->before),
        db_int(search->unresolved ? MOST_EXAMINED : search->limit + 1), db_text(search->event.one),
        db_text(search->event_type), db_int(search->limit + 1), db_text(search->event.other),
        db_text(search->types), db_bool(search->skips_tests));
    return found_count_page(found, search->limit, MOST_EXAMINED);
}

bool history_find(struct db *db, const struct uuid *webhook, const char *id, struct found *found,
                  GError **error)
{
    struct uuid parsed;
    found->rows = db_query(db, error,
                           "SELECT " DELIVERY_COLUMNS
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
    pending->rows =
        db_query(db, error,
                 "SELECT " DELIVERY_COLUMNS " FROM ("
                 " SELECT found.* FROM hookfleet.deliveries d, LATERAL ("
                 "  SELECT * FROM" SAME_EVENT(
                     "status::text = 'PENDING'") ") found"
                                                 " WHERE d.id = $2) d ORDER BY id DESC LIMIT 1",
                 db_text(db_get_text(original->rows, 0, DELIVERY_WEBHOOK_ID)),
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
                        const struct uuid *delivery, const struct uuid *before, int limit,
                        GError **error)
{
    return db_query(db, error,
                    "SELECT " DELIVERY_COLUMNS ", w.account_id"
                    " FROM (SELECT * FROM hookfleet.deliveries"
                    "  WHERE event_id IN ($1, $5)"
                    "  UNION SELECT * FROM hookfleet.deliveries WHERE id = $6 OFFSET 0) d"
                    " JOIN hookfleet.webhooks w ON w.id = d.webhook_id"
                    " WHERE d.id < $2 AND ($4::text IS NULL OR w.account_id = $4)"
                    " ORDER BY d.id DESC LIMIT $3",
                    db_text(event.one), db_uuid(before), db_int(limit), db_text(account),
                    db_text(event.other), db_uuid(delivery));
}

/* Sizes come first, so that no body is unpacked that the page has no room for. */
static const char bodies_sql[] =
    "SELECT b.content_type, body, b.attributes, hookfleet.source_in(b.attributes),"
    " body IS NULL AND (EXISTS (SELECT FROM hookfleet.days WHERE emptied_at IS NOT NULL"
    "  AND day = (hookfleet.id_time(body_id) AT TIME ZONE 'UTC')::date)"
    "  OR EXISTS (SELECT FROM hookfleet.erased_bodies WHERE id = body_id))"
    " FROM (SELECT body_id, place, sum(coalesce("
    "   (SELECT size + coalesce(octet_length(attributes), 0) FROM hookfleet.events"
    "    WHERE id = body_id),"
    "   (SELECT octet_length(body) + coalesce(octet_length(attributes), 0)"
    "    FROM hookfleet.loose_bodies WHERE id = body_id), 0)) OVER (ORDER BY place) AS bytes"
    "  FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (body_id, place)) sized"
    " LEFT JOIN LATERAL (SELECT * FROM hookfleet.bodies WHERE id = body_id LIMIT 1) b ON true"
    " WHERE place = 1 OR bytes <= $2 ORDER BY place";

PGresult *history_read_bodies_within(struct db *db, struct found *found, size_t most,
                                     GError **error)
{
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (int row = 0; row < found->count; row++) {
        struct uuid id = db_get_uuid(found->rows, row, DELIVERY_BODY_ID);
        db_array_add(&ids, span_of(&id, sizeof id));
    }
    PGresult *bodies = db_query(db, error, bodies_sql, db_array_param(&ids), db_int((int64_t)most));
    db_array_clear(&ids);
    if (bodies && PQntuples(bodies) < found->count) {
        found->count = PQntuples(bodies);
        found->next = db_get_text(found->rows, found->count - 1, DELIVERY_ID);
    }
    return bodies;
}

PGresult *history_read_bodies(struct call *call, struct found *found, GError **error)
{
    size_t most = found->count > 1 ? call_reserve_page(call) : 0;
    return history_read_bodies_within(call->db, found, most, error);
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

void history_show_payload(json_object *item, const PGresult *bodies, int row)
{
    g_autoptr(GBytes) stored = db_get_bytes(bodies, row, BODY_BYTES);
    json_set_text(item, "contentType", db_get_text(bodies, row, BODY_CONTENT_TYPE));
    json_set_bytes(item, "payload", span_of_bytes(stored));
}

/* A page can be cut short for its size, so its cursor is known only once the bodies are read. */
bool history_show_page(struct call *call, struct found *found,
                       void (*show)(json_object *item, const PGresult *rows, int row),
                       bool with_payload, GError **error)
{
    g_autoptr(PGresult) bodies = NULL;
    if (with_payload && !(bodies = history_read_bodies(call, found, error)))
        return false;
    json_object *items = page_answer(call, found->next);
    for (int row = 0; row < found->count; row++) {
        json_object *item = page_add_item(items);
        show(item, found->rows, row);
        if (bodies)
            history_show_payload(item, bodies, row);
    }
    return true;
}
