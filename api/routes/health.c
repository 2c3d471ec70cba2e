/* A webhook's health, judged from its newest attempts and from what it keeps waiting. */
#include "api/routes/routes.h"

#include "api/rules/health.h"
#include "api/store/history.h"
#include "api/store/waits.h"
#include "common/db/array.h"

#define SAMPLE 100

/* $2 is the start of the last day. Each status is sampled apart, so that new work cannot hide the
 * others. Behind a backlog it is the oldest pending deliveries that are being tried. A delivery
 * that has ended with no attempt on record, as an expired one has, counts as one. */
static const char health_sql[] =
    "SELECT h.* FROM unnest($1::uuid[]) WITH ORDINALITY AS w (webhook, position), LATERAL ("
    " WITH newest AS (SELECT d.*, row_number() OVER (ORDER BY id DESC) AS age"
    "  FROM unnest(enum_range(NULL::hookfleet.status)) wanted, LATERAL ("
    "   SELECT id, status, reason, attempt_count FROM hookfleet.deliveries"
    "   WHERE webhook_id = ANY(ARRAY[webhook]) AND status = wanted AND id > $2"
    "   ORDER BY webhook_id DESC, id DESC LIMIT $3) d),"
    " oldest AS (SELECT id, status, reason, attempt_count FROM hookfleet.deliveries"
    "  WHERE webhook_id = ANY(ARRAY[webhook]) AND status = 'PENDING'"
    "  ORDER BY webhook_id, id LIMIT $3),"
    " tried AS (SELECT *, row_number() OVER (PARTITION BY status ORDER BY id DESC) AS age"
    "  FROM (SELECT id, status, reason, attempt_count FROM newest UNION SELECT * FROM oldest) sample"
    "  WHERE status > 'SKIPPED' OR attempt_count > 0),"
    " outcomes AS (SELECT coalesce(started_at, hookfleet.id_time(id)) AS at, number,"
    "   tried.id, reason, http_status, error,"
    "   status = 'DELIVERED' AND coalesce(number >= attempt_count, true) AS is_good"
    "  FROM tried LEFT JOIN LATERAL (SELECT * FROM hookfleet.attempts"
    "   WHERE delivery_id = tried.id OFFSET 0) a ON true WHERE age <= $4)"
    " SELECT count(*) FILTER (WHERE status = 'DELIVERED'),"
    "  count(*) FILTER (WHERE status = 'PENDING'), count(*) FILTER (WHERE status = 'FAILED'),"
    "  count(*) FILTER (WHERE status = 'SKIPPED'), max(id::text),"
    "  (SELECT string_agg(CASE WHEN is_good THEN 'g' ELSE 'b' END, '' ORDER BY at DESC, number DESC)"
    "   FROM outcomes WHERE at > hookfleet.id_time($2)),"
    "  (SELECT 1000 * extract(epoch FROM greatest("
    "    (SELECT now() - oldest_at FROM hookfleet.backlog_list WHERE webhook_id = webhook),"
    "    (SELECT min(least(as_of, now())) FROM hookfleet.history_progress) -"
    "    (SELECT min(hookfleet.id_time(id)) FROM oldest WHERE attempt_count = 0 AND id > $2)))"
    "   FROM hookfleet.webhooks WHERE id = webhook AND NOT paused),"
    "  (SELECT json_build_array(hookfleet.unix_ms(at), id, http_status, error, reason) FROM outcomes"
    "   WHERE NOT is_good AND at > hookfleet.id_time($2) ORDER BY at DESC, number DESC LIMIT 1)"
    " FROM newest WHERE age <= $3) h"
    " ORDER BY position";

static json_object *show_failure(const char *stored)
{
    static const char *const names[] = {"deliveryId", "httpStatus", "error", "reason"};
    if (!stored)
        return NULL;
    g_autoptr(json_object) values = json_tokener_parse(stored);
    json_object *failure = json_object_new_object();
    json_set_time(failure, "at", json_object_get_int64(json_object_array_get_idx(values, 0)));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        json_object_object_add(failure, names[i],
                               json_object_get(json_object_array_get_idx(values, i + 1)));
    return failure;
}

static json_object *show(const PGresult *rows, int row)
{
    struct uuid newest = db_get_uuid(rows, row, 4);
    json_object *health = json_object_new_object();
    json_set_text(
        health, "state",
        health_state(db_get_text(rows, row, 5) ?: "", (int64_t)db_get_double(rows, row, 6)));
    json_set_int(health, "delivered", db_get_int(rows, row, 0));
    json_set_int(health, "pending", db_get_int(rows, row, 1));
    json_set_int(health, "failed", db_get_int(rows, row, 2));
    json_set_int(health, "skipped", db_get_int(rows, row, 3));
    json_set_time(health, "lastDeliveryAt", uuid_instant(&newest));
    json_object_object_add(health, "lastFailure", show_failure(db_get_text(rows, row, 7)));
    return health;
}

bool health_add(struct call *call, json_object *webhooks, GError **error)
{
    if (!history_show_progress(call, error) || !history_prefer_indexes(call->db, error))
        return false;
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (size_t i = 0; i < json_object_array_length(webhooks); i++) {
        struct uuid id = {{0}};
        uuid_parse(json_get_text(json_object_array_get_idx(webhooks, i), "id"), &id);
        db_array_add(&ids, span_of(&id, sizeof id));
    }
    struct uuid since = uuid_floor(clock_now() - DAY_MS);
    g_autoptr(PGresult) rows = db_query(call->db, error, health_sql, db_array_param(&ids),
                                        db_uuid(&since), db_int(SAMPLE), db_int(HEALTH_RECENT));
    db_array_clear(&ids);
    for (int row = 0; rows && row < PQntuples(rows); row++)
        json_object_object_add(json_object_array_get_idx(webhooks, row), "health", show(rows, row));
    return rows && waits_add_to_webhooks(call->db, webhooks, error);
}
