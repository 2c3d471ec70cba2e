/* A round of reconciliation by subject: asks the provider about each subject that has been open for
 * too long, and stores the answer as an event, which the workers treat like any other. */
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/process.h"
#include "inbox/live_source.h"
#include "inbox/store.h"
#include "inbox/work/remote_api.h"

#define MAX_ANSWER ((size_t)2 * 1024 * 1024)

/* Follows the configuration, in which a state may have become final since a subject entered it. */
static bool is_final(const struct source *source, const char *name)
{
    for (size_t i = 0; name && i < source->state_count; i++) {
        if (strcmp(source->states[i].name, name) == 0)
            return source->states[i].final;
    }
    return false;
}

/* Marking a subject as asked is what keeps other replicas off it. Ages count back from the start of
 * the round, so that it ends. */
static PGresult *claim(struct db *db, const struct source *source, int64_t began, GError **error)
{
    int64_t elapsed = clock_steady() - began;
    return db_query(
        db, error,
        "UPDATE inbox.subjects SET asked_at = now() WHERE source = $1 AND subject_id = ("
        " SELECT subject_id FROM inbox.subjects WHERE source = $1 AND NOT final"
        " AND created_at < now() - $2 * interval '1 ms'"
        " AND asked_at < now() - $3 * interval '1 ms'"
        " ORDER BY asked_at, created_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED"
        ") RETURNING subject_id, state",
        db_text(source->name), db_int(source->subject_lookup->older_than + elapsed),
        db_int(source->subject_lookup->ask_again_after + elapsed));
}

/* A subject that the provider cannot tell about costs the others nothing, so only the store's
 * failure is an error. */
static bool ask(struct live_source *live, struct worker *worker, const char *subject,
                GError **error)
{
    const struct source *source = live->source;
    g_autoptr(GError) failure = NULL;
    g_autofree char *path = remote_path(source->subject_lookup->path, subject, &failure);
    struct remote_call call = {source->provider, path, MAX_ANSWER, REMOTE_WAIT_FOR_EVER, 0};
    g_autoptr(http_reply_t) reply = path ? remote_get(worker, &call, &failure) : NULL;
    if (failure) {
        metric_add(live->subject_lookup.failed, 1);
        log_warn_sparingly("%s: looking up %s: %s", source->name, subject, failure->message);
    }
    if (!reply)
        return true;

    struct arrival arrival;
    arrival_read_lookup(&arrival, source, subject, span_of(reply->body->str, reply->body->len));
    if (!store_arrival(worker->db, &arrival, error))
        return false;
    worker_pool_wake(live->pools[TASK_EVENTS], 0);
    return true;
}

bool ask_provider_step(void *context, struct worker *worker, GError **error)
{
    struct live_source *live = context;
    int64_t began = clock_steady();
    while (!process_stopping()) {
        g_autoptr(PGresult) row = claim(worker->db, live->source, began, error);
        if (!row || PQntuples(row) == 0)
            break;
        if (!is_final(live->source, db_get_text(row, 0, 1)) &&
            !ask(live, worker, db_get_text(row, 0, 0), error))
            break;
    }
    return false;
}
