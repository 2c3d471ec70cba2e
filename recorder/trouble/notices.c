#include "recorder/trouble/notices.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/array.h"
#include "common/rules/notice.h"

#define BATCH_ROWS 500

static bool add_event(struct db *db, const struct notice *notice, const struct uuid *id,
                      const char *account, bool is_copy, GError **error)
{
    g_autofree char *event_id = notice_id(id, is_copy ? &notice->webhook : NULL);
    g_autofree char *type = g_strconcat(NOTICE_TYPE_PREFIX, notice->kind, NULL);
    g_autoptr(json_object) event = json_object_new_object();
    json_set_text(event, "id", event_id);
    json_set_text(event, "type", type);
    json_set_text(event, "accountId", account);
    json_set_time(event, "createdAt", uuid_instant(id));
    json_object_object_add(event, "data", json_object_get(notice->data));
    return db_execute(db, error,
                      "INSERT INTO hookfleet.notices (webhook_id, event_id, body)"
                      " SELECT $1::uuid, $2::text, $3::text WHERE NOT $4 OR EXISTS ("
                      " SELECT FROM hookfleet.webhooks, unnest(events) pattern"
                      " WHERE account_id = $5 AND id <> $1 AND deleted_at IS NULL"
                      " AND starts_with(pattern, '" NOTICE_PATTERN_PREFIX "'))",
                      db_uuid(&notice->webhook), db_text(event_id), db_text(json_text(event)),
                      db_bool(is_copy), db_text(account));
}

bool notices_add(struct db *db, const char *operator_account, const struct notice *notice,
                 GError **error)
{
    struct uuid id = uuid_random(clock_now());
    return add_event(db, notice, &id, operator_account, false, error) &&
           (strcmp(notice->account, operator_account) == 0 ||
            add_event(db, notice, &id, notice->account, true, error));
}

/* A try is over once history is complete to well after it. */
static const char claim_sql[] =
    "WITH claimed AS (UPDATE hookfleet.notices SET sent_at = now() WHERE position IN ("
    "  SELECT position FROM hookfleet.notices WHERE sent_at IS NULL"
    "  OR sent_at < (SELECT min(as_of) FROM hookfleet.history_progress) - interval '30 s'"
    "  ORDER BY position LIMIT $1 FOR UPDATE SKIP LOCKED) RETURNING *)"
    " SELECT position, webhook_id, body,"
    "  EXISTS (SELECT FROM hookfleet.events_with_id(ARRAY[claimed.event_id]) OFFSET 0)"
    " FROM claimed ORDER BY position";

static void on_report(void *has_arrived, const char *problem)
{
    if (problem)
        log_warn_sparingly("Kafka did not take a notice: %s", problem);
    *(bool *)has_arrived = !problem;
}

bool notices_relay(struct db *db, struct writer_thread *writer, const char *topic, GError **error)
{
    g_autoptr(PGresult) rows = db_query(db, error, claim_sql, db_int(BATCH_ROWS));
    if (!rows || PQntuples(rows) == 0)
        return rows != NULL;
    bool has_arrived[BATCH_ROWS] = {0};
    for (int row = 0; row < PQntuples(rows); row++) {
        has_arrived[row] = db_get_bool(rows, row, 3);
        struct submission submission = {.topic = topic,
                                        .key = span_of_text(db_get_text(rows, row, 1)),
                                        .value = span_of_text(db_get_text(rows, row, 2)),
                                        .done = on_report,
                                        .context = &has_arrived[row]};
        if (!has_arrived[row])
            writer_thread_send(writer, &submission);
    }
    writer_thread_drain(writer, 0);

    struct db_array arrived;
    db_array_init(&arrived, DB_INT8);
    for (int row = 0; row < PQntuples(rows); row++) {
        if (has_arrived[row])
            db_array_add_int(&arrived, db_get_int(rows, row, 0));
    }
    bool deleted =
        db_execute(db, error, "DELETE FROM hookfleet.notices WHERE position = ANY($1::int8[])",
                   db_array_param(&arrived));
    db_array_clear(&arrived);
    return deleted;
}
