#include "recorder/backlog/sweeper.h"

#include "common/base/log.h"
#include "common/db/worker.h"
#include "common/rules/retry.h"

#define STATEMENT_MS (20 * SECOND_MS)
#define PAUSE_MS (2 * SECOND_MS)
#define BATCH 10000

/* An attempt that was under way at a deletion has asked for its retry within this time. */
#define LAST_ATTEMPT_MS (2 * MINUTE_MS)

struct sweeper {
    struct db_worker *worker;
    struct alarm *alarm;

    /* The worker's, during a sweep. */
    int64_t done_to; /* webhooks that were deleted before this have no retry left in history */
    int64_t claims_at;
    bool has_more;
};

static const char news_sql[] =
    "SELECT EXISTS (SELECT FROM hookfleet.webhooks WHERE deleted_at > $1),"
    " (SELECT hookfleet.unix_ms(least(min(as_of), now())) FROM hookfleet.history_progress"
    "  HAVING count(*) > 0)";

/* One that is due already may be in flight, so that is left to its dispatcher. */
static const char retries_sql[] =
    "UPDATE hookfleet.deliveries SET status = 'SKIPPED', reason = 'deleted', next_attempt_at = NULL"
    " WHERE status = 'PENDING' AND id = ANY (ARRAY(SELECT id FROM hookfleet.deliveries"
    "  WHERE webhook_id = ANY (ARRAY(SELECT id FROM hookfleet.webhooks WHERE deleted_at > $1))"
    "  AND status = 'PENDING' AND attempt_count > 0 AND next_attempt_at > now()"
    "  LIMIT $2 FOR UPDATE SKIP LOCKED))";

/* The claimed record can still wait on the deliveries topic and then the parked, a week in each. */
static const char claims_sql[] =
    "DELETE FROM hookfleet.retry_claims WHERE ctid = ANY (ARRAY("
    " SELECT ctid FROM hookfleet.retry_claims WHERE due_at < now() - interval '14 days'"
    " LIMIT $1 FOR UPDATE SKIP LOCKED))";

static bool filled_batch(PGresult *result)
{
    return result && g_ascii_strtoll(PQcmdTuples(result), NULL, 10) == BATCH;
}

/* History trails, so a deleted webhook is swept until history is complete past its last attempt. */
static bool skip_retries(struct sweeper *sweeper, struct db *db, GError **error)
{
    g_autoptr(PGresult) news = db_query(db, error, news_sql, db_time(sweeper->done_to));
    if (!news || !db_get_bool(news, 0, 0))
        return news != NULL;
    g_autoptr(PGresult) skipped =
        db_query(db, error, retries_sql, db_time(sweeper->done_to), db_int(BATCH));
    sweeper->has_more |= filled_batch(skipped);
    if (skipped && !filled_batch(skipped))
        sweeper->done_to = MAX(sweeper->done_to, db_get_int(news, 0, 1) - LAST_ATTEMPT_MS);
    return skipped != NULL;
}

static bool forget_claims(struct sweeper *sweeper, struct db *db, GError **error)
{
    if (clock_steady() < sweeper->claims_at)
        return true;
    g_autoptr(PGresult) forgotten = db_query(db, error, claims_sql, db_int(BATCH));
    sweeper->has_more |= filled_batch(forgotten);
    if (forgotten && !filled_batch(forgotten))
        sweeper->claims_at = clock_steady() + HOUR_MS;
    return forgotten != NULL;
}

static bool sweep(void *context, struct db *db, GError **error)
{
    struct sweeper *sweeper = context;
    sweeper->has_more = false;
    return skip_retries(sweeper, db, error) && forget_claims(sweeper, db, error);
}

static void end_sweep(void *context, const GError *error)
{
    struct sweeper *sweeper = context;
    if (error)
        log_warn_sparingly("the retries of deleted webhooks stay pending for now: %s",
                           error->message);
    alarm_within(sweeper->alarm, sweeper->has_more && !error ? 0 : PAUSE_MS);
}

static void begin_sweep(void *context)
{
    struct sweeper *sweeper = context;
    db_worker_submit(sweeper->worker, (struct db_job){sweep, end_sweep, sweeper});
}

struct sweeper *sweeper_start(uv_loop_t *loop, const char *database_url)
{
    struct sweeper *sweeper = g_new(struct sweeper, 1);
    *sweeper = (struct sweeper){
        .worker = db_worker_new(loop, database_url, STATEMENT_MS),
        .alarm = alarm_new(loop, (struct callback){begin_sweep, sweeper}),
        .done_to = clock_now() - RETRY_MAX_TOTAL_MS, /* no retry waits longer */
    };
    alarm_within(sweeper->alarm, PAUSE_MS);
    return sweeper;
}

void sweeper_stop(struct sweeper *sweeper)
{
    db_worker_free(sweeper->worker);
    g_free(sweeper);
}
