#include "recorder/announcements.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/process.h"

#include <stdatomic.h>

#define LONGEST_WAIT_MS (10 * SECOND_MS)
#define CALM_MS SECOND_MS /* with no heavy batch for this long, none need wait */
#define LOOK_MS SECOND_MS
#define STATEMENT_MS (20 * SECOND_MS)

struct announcements {
    struct db_worker *worker;
    int64_t calm_at;
    int64_t look_at;
    atomic_bool is_calm; /* the worker reads it for each batch, so it stops when load returns */
};

/* One batch to a transaction. Its ids are sorted, so it locks rows in the order that writers do. */
static const char move_sql[] =
    "WITH due AS (DELETE FROM hookfleet.announcements WHERE id = ("
    "  SELECT id FROM hookfleet.announcements WHERE stored_at <= now() - $1::int8 * interval '1 ms'"
    "  ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING *),"
    " moved AS (INSERT INTO hookfleet.deliveries"
    "  (id, webhook_id, body_id, event_id, event_type, next_attempt_at, status)"
    "  SELECT unnest(delivery_ids), unnest(webhook_ids), unnest(body_ids), unnest(event_ids),"
    "  unnest(event_types), unnest(due_times), 'PENDING' FROM due ON CONFLICT (id) DO NOTHING)"
    " SELECT id FROM due";

static bool move_due(void *context, struct db *db, GError **error)
{
    const struct announcements *announcements = context;
    while (!process_stopping()) {
        g_autoptr(PGresult) moved =
            db_query(db, error, move_sql, db_int(announcements->is_calm ? 0 : LONGEST_WAIT_MS));
        if (PQntuples(moved) == 0)
            return moved != NULL;
    }
    return true;
}

static void on_moved(void *context G_GNUC_UNUSED, const GError *error)
{
    if (error)
        log_warn_sparingly("new deliveries wait to be shown in history: %s", error->message);
}

struct announcements *announcements_new(uv_loop_t *loop, const char *database_url)
{
    struct announcements *announcements = g_new0(struct announcements, 1);
    announcements->worker = db_worker_new(loop, database_url, STATEMENT_MS);
    return announcements;
}

void announcements_free(struct announcements *announcements)
{
    db_worker_free(announcements->worker);
    g_free(announcements);
}

void announcements_advance(struct announcements *announcements, guint results)
{
    int64_t now = clock_steady();
    if (results >= HEAVY_RESULTS)
        announcements->calm_at = now + CALM_MS;
    announcements->is_calm = now >= announcements->calm_at;
    if (now < announcements->look_at || !db_worker_is_idle(announcements->worker))
        return;
    announcements->look_at = now + LOOK_MS;
    db_worker_submit(announcements->worker, (struct db_job){move_due, on_moved, announcements});
}
