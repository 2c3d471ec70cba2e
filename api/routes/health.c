/* A webhook's health at a glance, judged from its newest deliveries of the last day. */
#include "api/routes/routes.h"

#include "api/store/history.h"
#include "common/db/array.h"

#define SAMPLE 100
#define RECENT 20 /* tried deliveries that must all be good for a webhook to be healthy */
#define STREAK 5  /* tried deliveries that, if all bad, mean that it is failing */

/* `outcomes` has a letter for each delivery that has been tried, newest first: g for a good one,
 * and b for one that failed or awaits a retry. Each status is sampled apart, so that a backlog of
 * new work cannot hide them. */
static const char health_sql[] =
    "SELECT h.* FROM unnest($1::uuid[]) WITH ORDINALITY AS w (webhook, position), LATERAL ("
    " SELECT count(*) FILTER (WHERE age <= $3 AND status = 'DELIVERED'),"
    "  count(*) FILTER (WHERE age <= $3 AND status = 'PENDING'),"
    "  count(*) FILTER (WHERE age <= $3 AND status = 'FAILED'),"
    "  count(*) FILTER (WHERE age <= $3 AND status = 'SKIPPED'), max(id::text) FILTER (WHERE age = 1),"
    "  coalesce(string_agg(CASE WHEN status = 'DELIVERED' THEN 'g'"
    "   WHEN status = 'FAILED' OR status = 'PENDING' AND attempt_count > 0 THEN 'b' END,"
    "   '' ORDER BY age), '') AS outcomes"
    " FROM (SELECT d.*, row_number() OVER (ORDER BY id DESC) AS age"
    "  FROM unnest(enum_range(NULL::hookfleet.status)) wanted, LATERAL ("
    "   SELECT id, status, attempt_count FROM hookfleet.deliveries"
    "   WHERE webhook_id = ANY(ARRAY[webhook]) AND status = wanted AND id > $2"
    "   ORDER BY webhook_id DESC, id DESC LIMIT $3) d) sample) h"
    " ORDER BY position";

static const char *state_of(const char *outcomes)
{
    size_t tried = strlen(outcomes);
    if (tried == 0)
        return "idle";
    if (strspn(outcomes, "g") >= MIN(tried, RECENT))
        return "healthy";
    return strspn(outcomes, "b") >= MIN(tried, STREAK) ? "failing" : "degraded";
}

static json_object *show(const PGresult *rows, int row)
{
    struct uuid newest = db_get_uuid(rows, row, 4);
    json_object *health = json_object_new_object();
    json_set_text(health, "state", state_of(db_get_text(rows, row, 5)));
    json_set_int(health, "delivered", db_get_int(rows, row, 0));
    json_set_int(health, "pending", db_get_int(rows, row, 1));
    json_set_int(health, "failed", db_get_int(rows, row, 2));
    json_set_int(health, "skipped", db_get_int(rows, row, 3));
    json_set_time(health, "lastDeliveryAt", uuid_instant(&newest));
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
                                        db_uuid(&since), db_int(SAMPLE));
    db_array_clear(&ids);
    for (int row = 0; rows && row < PQntuples(rows); row++)
        json_object_object_add(json_object_array_get_idx(webhooks, row), "health", show(rows, row));
    return rows != NULL;
}
