#include "cli/status/webhooks.h"

#include "cli/status/account.h"
#include "common/base/clock.h"
#include "common/db/schema.h"

#define LISTED 5
#define SAMPLE 20000
#define FAILING_WINDOW_MS HOUR_MS

/* More are counted than listed, since the sample only hints at their order. */
#define CANDIDATES 10

static const char summary_sql[] =
    "SELECT (SELECT hookfleet.unix_ms(min(as_of)) FROM hookfleet.history_progress),"
    " (SELECT extract(epoch FROM now() - created_at) FROM hookfleet.outbox ORDER BY id LIMIT 1)";

/* Of the newest deliveries, those that have failed or await a retry. */
static const char failing_sql[] =
    "SELECT w.id, w.account_id, w.url, bad, tried,"
    " (SELECT coalesce(http_status::text, error::text) FROM hookfleet.attempts"
    "  WHERE delivery_id = newest_bad ORDER BY number DESC, started_at DESC LIMIT 1)"
    " FROM (SELECT webhook_id, count(*) AS tried, count(*) FILTER (WHERE is_bad) AS bad,"
    "   (max(id::text) FILTER (WHERE is_bad))::uuid AS newest_bad"
    "  FROM (SELECT id, webhook_id, status, attempt_count, status <> 'DELIVERED' AS is_bad"
    "   FROM hookfleet.deliveries WHERE id > $1 ORDER BY id DESC LIMIT $2) sample"
    "  WHERE status = 'FAILED' OR status <> 'SKIPPED' AND attempt_count > 0"
    "  GROUP BY webhook_id HAVING bool_or(is_bad) ORDER BY bad DESC, webhook_id LIMIT $3) worst"
    " JOIN hookfleet.webhook_list w ON w.id = webhook_id ORDER BY bad DESC, w.id";

/* The oldest and the newest pending deliveries name the candidates, which are then counted.
 * ANY(ARRAY[...]) keeps webhook_id in the sort order, which only its own index can supply. */
static const char backed_up_sql[] =
    "WITH sample AS ("
    " (SELECT webhook_id FROM hookfleet.deliveries WHERE status = 'PENDING' ORDER BY id LIMIT $1)"
    " UNION ALL (SELECT webhook_id FROM hookfleet.deliveries WHERE status = 'PENDING'"
    "  ORDER BY id DESC LIMIT $1))"
    " SELECT w.id, w.account_id, w.url, pending, hookfleet.unix_ms(hookfleet.id_time(oldest)),"
    "  w.paused"
    " FROM (SELECT webhook_id AS candidate FROM sample GROUP BY 1"
    "  ORDER BY count(*) DESC, 1 LIMIT $2) candidates"
    " JOIN hookfleet.webhook_list w ON w.id = candidate, LATERAL ("
    "  SELECT count(*) AS pending, (array_agg(id ORDER BY id))[1] AS oldest FROM ("
    "   SELECT id FROM hookfleet.deliveries"
    "   WHERE webhook_id = ANY(ARRAY[candidate]) AND status = 'PENDING'"
    "   ORDER BY webhook_id, id LIMIT $3) counted) backlog"
    " ORDER BY pending DESC, w.id LIMIT $4";

static json_object *add_webhook(json_object *list, const PGresult *rows, int row)
{
    json_object *webhook = json_object_new_object();
    json_set_text(webhook, "webhookId", db_get_text(rows, row, 0));
    json_set_text(webhook, "accountId", db_get_text(rows, row, 1));
    json_set_text(webhook, "url", db_get_text(rows, row, 2));
    json_object_array_add(list, webhook);
    return webhook;
}

static json_object *show_failing(const PGresult *rows)
{
    json_object *list = json_object_new_array();
    for (int row = 0; row < PQntuples(rows); row++) {
        json_object *webhook = add_webhook(list, rows, row);
        json_set_int(webhook, "failing", db_get_int(rows, row, 3));
        json_set_int(webhook, "tried", db_get_int(rows, row, 4));
        json_set_text(webhook, "lastOutcome", db_get_text(rows, row, 5));
    }
    return list;
}

static json_object *show_backed_up(const PGresult *rows)
{
    json_object *list = json_object_new_array();
    for (int row = 0; row < PQntuples(rows); row++) {
        json_object *webhook = add_webhook(list, rows, row);
        json_set_int(webhook, "pending", db_get_int(rows, row, 3));
        json_set_time(webhook, "oldestAt", db_get_int(rows, row, 4));
        json_set_bool(webhook, "paused", db_get_bool(rows, row, 5));
    }
    return list;
}

static bool add_worst(struct db *db, json_object *status, GError **error)
{
    struct uuid since = uuid_floor(clock_now() - FAILING_WINDOW_MS);
    g_autoptr(PGresult) failing =
        db_query(db, error, failing_sql, db_uuid(&since), db_int(SAMPLE), db_int(LISTED));
    g_autoptr(PGresult) backed_up =
        failing ? db_query(db, error, backed_up_sql, db_int(SAMPLE), db_int(CANDIDATES),
                           db_int(STATUS_MOST_PENDING), db_int(LISTED))
                : NULL;
    if (!backed_up)
        return false;
    json_object_object_add(status, "failing", show_failing(failing));
    json_object_object_add(status, "backedUp", show_backed_up(backed_up));
    return true;
}

static bool add_in_transaction(struct db *db, const char *account, json_object *status,
                               GError **error)
{
    if (!db_script(db,
                   "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;"
                   " SET LOCAL jit = off",
                   error))
        return false;
    g_autoptr(PGresult) summary = db_query(db, error, summary_sql);
    if (!summary ||
        !(account ? status_add_account(db, account, status, error) : add_worst(db, status, error)))
        return false;
    json_set_time(status, "historyAsOf", db_get_int(summary, 0, 0));
    json_set_int(status, "outboxSeconds", (int64_t)db_get_double(summary, 0, 1));
    return true;
}

bool status_add_webhooks(struct db *db, const char *account, json_object *status, GError **error)
{
    if (!schema_check(db, &fleet_schema, error))
        return false;
    bool added = db_begin(db, error) && add_in_transaction(db, account, status, error);
    db_rollback(db);
    return added;
}
