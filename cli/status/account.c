#include "cli/status/account.h"

/* The backlog keeps its own counts. The other pending deliveries are counted one by one, so only
 * the oldest: this many of each webhook, and of the account. */
#define MOST_EACH 10000
#define MOST_IN_ALL 100000

/* ANY(ARRAY[...]) keeps webhook_id in the sort order, which only its own index can supply. The
 * backlog of an ordered webhook has its retries too, which are shown apart. */
static const char waiting_sql[] =
    "WITH sample AS (SELECT d.* FROM hookfleet.webhooks w, LATERAL ("
    "  SELECT * FROM hookfleet.waiting_list WHERE webhook_id = ANY(ARRAY[w.id])"
    "  ORDER BY webhook_id, id LIMIT $2) d WHERE w.account_id = $1 LIMIT $3),"
    " cut AS (SELECT webhook_id FROM sample GROUP BY 1 HAVING count(*) = $2),"
    " heads AS (SELECT webhook_id, count(*) AS retrying FROM sample"
    "  WHERE parked_at IS NOT NULL AND waiting_for = 'retry' GROUP BY 1),"
    " parts AS (SELECT webhook_id, waiting_for::text, waiting_detail,"
    "   count - coalesce(retrying, 0) AS count, oldest_at,"
    "   NULL::timestamptz AS next_at, NULL AS newest, false AS is_cut"
    "  FROM hookfleet.backlog_list LEFT JOIN heads USING (webhook_id) WHERE account_id = $1"
    "  UNION ALL SELECT webhook_id, waiting_for, NULL, count(*), min(created_at),"
    "   min(next_attempt_at), max(id::text) FILTER (WHERE waiting_for = 'retry'),"
    "   webhook_id IN (SELECT * FROM cut) OR (SELECT count(*) FROM sample) = $3"
    "  FROM sample WHERE parked_at IS NULL OR waiting_for = 'retry' GROUP BY 1, 2)"
    " SELECT w.id, w.url, waiting_for, detail, count, is_cut, hookfleet.unix_ms(oldest_at),"
    "  hookfleet.unix_ms(next_at), (SELECT coalesce(http_status::text, error::text)"
    "   FROM hookfleet.attempts WHERE delivery_id = newest ORDER BY started_at DESC LIMIT 1)"
    " FROM (SELECT webhook_id, waiting_for, max(waiting_detail) AS detail, sum(count) AS count,"
    "   bool_or(is_cut) AS is_cut, min(oldest_at) AS oldest_at, min(next_at) AS next_at,"
    "   max(newest)::uuid AS newest FROM parts WHERE count > 0 GROUP BY 1, 2) causes"
    " JOIN hookfleet.webhook_list w ON w.id = webhook_id ORDER BY oldest_at, w.id";

static json_object *show_row(const PGresult *rows, int row)
{
    json_object *item = json_object_new_object();
    json_set_text(item, "webhookId", db_get_text(rows, row, 0));
    json_set_text(item, "url", db_get_text(rows, row, 1));
    json_set_text(item, "waitingFor", db_get_text(rows, row, 2));
    json_set_text(item, "waitingDetail", db_get_text(rows, row, 3));
    json_set_int(item, "count", db_get_int(rows, row, 4));
    json_set_bool(item, "truncated", db_get_bool(rows, row, 5));
    json_set_time(item, "oldestAt", db_get_int(rows, row, 6));
    json_set_time(item, "nextAttemptAt", db_get_int(rows, row, 7));
    json_set_text(item, "lastOutcome", db_get_text(rows, row, 8));
    return item;
}

bool status_add_account(struct db *db, const char *account, json_object *status, GError **error)
{
    g_autoptr(PGresult) known =
        db_query(db, error, "SELECT FROM hookfleet.accounts WHERE id = $1", db_text(account));
    if (!known)
        return false;
    if (PQntuples(known) == 0)
        return error_set(error, ERROR_INVALID, "there is no such account");
    g_autoptr(PGresult) rows =
        db_query(db, error, waiting_sql, db_text(account), db_int(MOST_EACH), db_int(MOST_IN_ALL));
    if (!rows)
        return false;
    json_object *list = json_object_new_array();
    for (int row = 0; row < PQntuples(rows); row++)
        json_object_array_add(list, show_row(rows, row));
    json_set_text(status, "accountId", account);
    json_object_object_add(status, "waiting", list);
    return true;
}
