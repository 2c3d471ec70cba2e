/* Begins the erasure of an account, or of an event's bodies. The recorder ends it
 * (recorder/erasure/). */
#include "api/routes/routes.h"

#include "api/conditions.h"
#include "api/query.h"
#include "api/store/accounts.h"
#include "api/store/audit.h"
#include "api/store/processes.h"
#include "common/base/log.h"
#include "common/db/columns.h"
#include "common/fields/table.h"
#include "common/kafka/cluster/expiry.h"

/* Any more are left to the recorder. */
#define BODIES_AT_ONCE 50

/* A waiting retry is copied from topic to topic until it is due. 0 if Kafka cannot say: an erasure
 * does not wait for it. */
static int64_t kafka_copies_expire_at(const struct settings *settings)
{
    int64_t longest = 0;
    g_autoptr(GError) error = NULL;
    if (expiry_of_topics(settings, &longest, &error))
        return longest < 0 ? 0 : clock_now() + RETRY_MAX_TOTAL_MS + longest;
    log_warn("cannot tell when Kafka's copies of an erased account expire: %s", error->message);
    return 0;
}

static bool begin(struct call *call, const struct account_settings *old,
                  struct account_settings *account, GError **error)
{
    return processes_can_honour(call, &account_fields, old, account, error) &&
           columns_update(call->db, "hookfleet.accounts", &account_fields, old, account, NULL,
                          error) &&
           db_execute(call->db, error, "SELECT hookfleet.begin_erasure($1)", db_text(old->id)) &&
           audit_add(call, &(struct audit_entry){"account.erase", .account = old->id}, error);
}

bool erasure_of_account(struct call *call, GError **error)
{
    int64_t expire_at = kafka_copies_expire_at(call->service->settings);
    g_autoptr(account_settings_t) old = NULL;
    if (!account_find(call, call->ids[0], LOCKED, &old, error))
        return false;
    if (!old)
        return refuse(error, 404, "there is no such account");
    if (!conditions_check(call, &account_fields, old, error))
        return false;

    g_autoptr(account_settings_t) account = account_settings_new();
    fields_copy(&account_fields, old, account);
    if (!old->erasing) {
        account->erasing = true;
        account->kafka_copies_expire_at = expire_at;
        /* This waits for the account's requests that are under way (auth_check_account()). */
        if (!db_execute(call->db, error, "SELECT FROM hookfleet.accounts WHERE id = $1 FOR UPDATE",
                        db_text(old->id)) ||
            !begin(call, old, account, error))
            return false;
    }
    fields_show(&account_fields, account, call->answer);
    return true;
}

/* The log has the events. History adds the copies for resends and templates, and what the last
 * release stored. */
static const char mark_sql[] =
    "WITH found AS ("
    " SELECT id FROM hookfleet.events_with_id(ARRAY[$2::text]) WHERE account_id = $1"
    " UNION SELECT body_id FROM hookfleet.deliveries d JOIN hookfleet.webhooks w ON w.id = webhook_id"
    "  WHERE event_id = $2 AND account_id = $1"
    " UNION SELECT body FROM hookfleet.announcements,"
    "  unnest(event_ids, body_ids, webhook_ids) AS each (event, body, webhook)"
    "  JOIN hookfleet.webhooks w ON w.id = webhook"
    "  WHERE $2 = ANY (event_ids) AND event = $2 AND account_id = $1"
    "), marked AS (INSERT INTO hookfleet.erased_bodies SELECT id FROM found ORDER BY id"
    " ON CONFLICT DO NOTHING)"
    "SELECT id, count(*) OVER () FROM found ORDER BY id LIMIT $3";

bool erasure_of_events(struct call *call, GError **error)
{
    struct query_text event;
    if (!query_text(call, "eventId", &event, error))
        return false;
    if (!*event.text)
        return refuse_field(error, "eventId", "is required");
    g_autoptr(PGresult) bodies = db_query(call->db, error, mark_sql, db_text(call->caller.account),
                                          db_text(event.text), db_int(BODIES_AT_ONCE));
    if (PQntuples(bodies) == 0)
        return bodies && refuse(error, 404, "no event with this id has been recorded");
    for (int row = 0; row < PQntuples(bodies); row++) {
        if (!db_execute(call->db, error, "SELECT hookfleet.sweep_body($1)",
                        db_text(db_get_text(bodies, row, 0))))
            return false;
    }
    json_set_int(call->answer, "bodies", db_get_int(bodies, 0, 1));
    return audit_add(
        call, &(struct audit_entry){"event.erase", call->caller.account, .subject = event.text},
        error);
}
