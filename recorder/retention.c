#include "recorder/retention.h"

#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/rules/retry.h"

#include <inttypes.h>
#include <stdatomic.h>

#define STATEMENT_TIMEOUT_MS (20 * SECOND_MS)
#define SWEEP_BATCH 5000

/* Once an attempt is due, a delivery can be held back, and its record can wait on a topic for as
 * long as Kafka keeps it. Counting from the last due time makes this hold for any retry schedule,
 * even one that has changed since. */
#define LONGEST_SILENCE_MS (RETRY_MAX_HELD_MS + 7 * DAY_MS)

struct retention {
    const struct settings *settings;
    const char *role;
    struct db *db;
    GThread *thread;
    GAsyncQueue *wake;
    atomic_bool stopping;
};

/* Silence is measured up to where history is complete, so a recorder that trails loses nothing. */
static const char sweep_sql[] =
    "WITH cutoff AS ("
    "  SELECT least(min(as_of), now()) - $1::bigint * interval '1 ms' AS instant"
    "  FROM hookfleet.history_progress HAVING count(*) > 0),"
    " silent AS ("
    "  SELECT id FROM hookfleet.deliveries d"
    "  WHERE status = 'PENDING' AND id < (SELECT hookfleet.id_floor(instant) FROM cutoff)"
    "    AND coalesce(next_attempt_at, '-infinity') < (SELECT instant FROM cutoff)"
    "  LIMIT $2 FOR UPDATE SKIP LOCKED)"
    " UPDATE hookfleet.deliveries SET status = 'FAILED', reason = 'lost', next_attempt_at = NULL"
    " WHERE status = 'PENDING' AND id = ANY (ARRAY(SELECT id FROM silent))";

static bool sweep_lost(Retention *retention, GError **error)
{
    int64_t ended = SWEEP_BATCH;
    while (ended == SWEEP_BATCH && !retention->stopping) {
        g_autoptr(PGresult) result = db_query(retention->db, error, sweep_sql,
                                              db_int(LONGEST_SILENCE_MS), db_int(SWEEP_BATCH));
        if (!result)
            return false;
        ended = g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
        if (ended > 0)
            log_warn("ended %" PRId64 " deliveries as lost: they were pending past their longest "
                     "possible life",
                     ended);
    }
    return true;
}

/* Holds for a row of `days` that is past a retention of $1. Age is measured up to where history is
 * complete, and later for a day that was recorded late, so a fleet that trails loses nothing. */
#define DAY_IS_OLD \
    "dropped_at IS NULL AND coalesce(kept_from, (day + 1)::timestamp AT TIME ZONE 'UTC') <= (" \
    " SELECT least(min(as_of), now()) FROM hookfleet.history_progress) - $1::bigint * interval '1 ms'"

#define DAY_IS_DONE \
    DAY_IS_OLD " AND NOT EXISTS (SELECT FROM hookfleet.deliveries WHERE status = 'PENDING'" \
               " AND id >= hookfleet.id_floor(day::timestamp AT TIME ZONE 'UTC')" \
               " AND id < hookfleet.id_floor((day + 1)::timestamp AT TIME ZONE 'UTC'))"

/* A pending delivery carries its own body. One that comes late moves kept_from. */
#define BODIES_ARE_DONE DAY_IS_OLD " AND (emptied_at IS NULL OR emptied_at < kept_from)"

#define FIND_DAYS(condition) \
    "SELECT to_char(day, 'YYYY-MM-DD') FROM hookfleet.days WHERE " condition " ORDER BY day"
#define MARK_DAY(column, condition) \
    "UPDATE hookfleet.days SET " column " = now() WHERE day = $2 AND " condition " RETURNING 1"

/* What goes by the day. A trigger on the mark does the removing. */
struct removal {
    const char *what;
    const char *find_sql;
    const char *lock_sql; /* so that no row can slip in between the check and the removal */
    const char *mark_sql;
};

static const struct removal whole_days = {
    "history",
    FIND_DAYS(DAY_IS_DONE),
    "LOCK ONLY hookfleet.events, ONLY hookfleet.packs, ONLY hookfleet.loose_bodies,"
    " ONLY hookfleet.deliveries, ONLY hookfleet.separate_attempts",
    MARK_DAY("dropped_at", DAY_IS_DONE),
};

static const struct removal bodies = {
    "bodies",
    FIND_DAYS(BODIES_ARE_DONE),
    "LOCK ONLY hookfleet.packs, ONLY hookfleet.loose_bodies",
    MARK_DAY("emptied_at", BODIES_ARE_DONE),
};

/* Every writer queues while the lock waits for a reader, so it soon gives way, and before
 * PostgreSQL would look for a deadlock. */
static bool remove_day(struct db *db, const struct removal *removal, int64_t age, const char *day,
                       GError **error)
{
    g_autoptr(PGresult) marked = NULL;
    if (db_begin(db, error) && db_script(db, "SET LOCAL lock_timeout = '250ms'", error) &&
        db_script(db, removal->lock_sql, error))
        marked = db_query(db, error, removal->mark_sql, db_int(age), db_text(day));
    if (!marked || !db_commit(db, error)) {
        db_rollback(db);
        return false;
    }
    if (PQntuples(marked) > 0)
        log_info("dropped the %s of %s", removal->what, day);
    return true;
}

static bool remove_old(Retention *retention, const struct removal *removal, int64_t age,
                       GError **error)
{
    g_autoptr(PGresult) days = db_query(retention->db, error, removal->find_sql, db_int(age));
    for (int row = 0; days && row < PQntuples(days) && !retention->stopping; row++) {
        g_autoptr(GError) problem = NULL;
        if (!remove_day(retention->db, removal, age, db_get_text(days, row, 0), &problem))
            log_warn("an old day of %s stays until the next pass: %s", removal->what,
                     problem->message);
    }
    return days != NULL;
}

static bool drop_old_days(Retention *retention, GError **error)
{
    const struct settings *settings = retention->settings;
    return remove_old(retention, &whole_days, settings->retention, error) &&
           (!settings->payload_retention ||
            remove_old(retention, &bodies, settings->payload_retention, error));
}

static gpointer run_passes(gpointer data)
{
    Retention *retention = data;
    log_set_role(retention->role);
    int64_t pause = CLAMP(retention->settings->retention, SECOND_MS, MINUTE_MS);
    do {
        g_autoptr(GError) error = NULL;
        if (schema_check(retention->db, &fleet_schema, &error) && sweep_lost(retention, &error) &&
            drop_old_days(retention, &error))
            log_debug("retention has made a pass");
        else
            log_warn("retention waits for the next pass: %s", error->message);
    } while (!g_async_queue_timeout_pop(retention->wake, pause * G_TIME_SPAN_MILLISECOND));
    return NULL;
}

Retention *retention_start(const struct settings *settings)
{
    Retention *retention = g_new0(Retention, 1);
    retention->settings = settings;
    retention->role = log_role();
    retention->db = db_new(settings->database_url, STATEMENT_TIMEOUT_MS);
    retention->wake = g_async_queue_new();
    retention->thread = g_thread_new("retention", run_passes, retention);
    return retention;
}

void retention_stop(Retention *retention)
{
    retention->stopping = true;
    g_async_queue_push(retention->wake, retention);
    g_thread_join(retention->thread);
    g_async_queue_unref(retention->wake);
    db_free(retention->db);
    g_free(retention);
}
