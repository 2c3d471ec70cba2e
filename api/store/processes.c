#include "api/store/processes.h"

#include "api/rules/versions.h"

/* A pooler's idle connection keeps the name of a client that has gone, whereas a running role asks
 * something every second. Another user's times are hidden. */
static const char running_sql[] =
    "SELECT DISTINCT application_name FROM pg_stat_activity"
    " WHERE datname = current_database() AND application_name ~ '^hookfleet($| [0-9])'"
    " AND (state = 'idle' AND state_change < now() - interval '10 s') IS NOT TRUE";

bool processes_can_honour(struct call *call, const struct field_table *table, const void *old,
                          const void *object, GError **error)
{
    if (!versions_matter(table, old, object))
        return true;
    g_autoptr(PGresult) rows = db_query(call->db, error, running_sql);
    for (int row = 0; row < PQntuples(rows); row++) {
        if (!versions_check(table, old, object, db_get_text(rows, row, 0), error))
            return false;
    }
    return rows != NULL;
}
