/* A round of deleting a source's events that were processed over `retention` ago. It walks the
 * primary key in short statements, so that sources without retention pay for no index. */
#include "common/process/process.h"
#include "inbox/live_source.h"

#define ROWS_A_STATEMENT 500

static const char delete_sql[] =
    "WITH stretch AS (SELECT max(event_id) AS last FROM ("
    "  SELECT event_id FROM inbox.webhook_events WHERE source = $1 AND event_id > $2"
    "  ORDER BY event_id LIMIT $3) AS ids),"
    " deleted AS (DELETE FROM inbox.webhook_events WHERE ctid = ANY (ARRAY("
    "  SELECT ctid FROM inbox.webhook_events"
    "  WHERE source = $1 AND event_id > $2 AND event_id <= (TABLE stretch)"
    "  AND processed_at < now() - $4 * interval '1 ms' FOR UPDATE SKIP LOCKED)))"
    "TABLE stretch";

bool retention_step(void *context, struct worker *worker, GError **error)
{
    const struct source *source = ((const struct live_source *)context)->source;
    g_autofree char *after = g_strdup("");
    while (after && !process_stopping()) {
        g_autoptr(PGresult) last =
            db_query(worker->db, error, delete_sql, db_text(source->name), db_text(after),
                     db_int(ROWS_A_STATEMENT), db_int(source->retention));
        g_free(after);
        after = last ? g_strdup(db_get_text(last, 0, 0)) : NULL;
    }
    return false;
}
