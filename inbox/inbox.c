/* The role's own thread: starts the parts, then watches the queues until the process stops. */
#include "inbox/inbox.h"

#include "common/base/clock.h"
#include "common/process/process.h"
#include "inbox/accept/acceptor.h"
#include "inbox/store.h"

#define DB_TIMEOUT_MS (20 * SECOND_MS)
#define WATCH_MS SECOND_MS
#define LONGEST_WATCH_MS (15 * SECOND_MS)

/* A deep backlog is slow to measure, so the watch rests this many times as long as it took. */
#define WATCH_REST_FACTOR 20

/* Returns true also if the process stopped first. */
static bool migrate(struct role *role, struct db *db, GError **error)
{
    do {
        role_beat(role);
        g_autoptr(GError) failure = NULL;
        if (schema_migrate(db, &inbox_schema, &failure))
            return true;
        if (!error_is(failure, ERROR_UNAVAILABLE))
            return error_set(error, ERROR_INTERNAL, "cannot set up the schema inbox: %s",
                             failure->message);
        role_lacks(role, "PostgreSQL", failure->message);
    } while (process_sleep(SECOND_MS));
    return true;
}

static bool measure(struct db *db, struct live_source *live, GError **error)
{
    g_autoptr(PGresult) row = db_query(
        db, error,
        "SELECT (SELECT extract(epoch FROM now() - min(coalesce(revived_at, received_at)))"
        "  FROM inbox.webhook_events WHERE source = $1 AND processed_at IS NULL AND dead_at IS NULL),"
        " (SELECT count(*) FROM inbox.webhook_events WHERE source = $1 AND dead_at IS NOT NULL),"
        " (SELECT extract(epoch FROM now() - min(coalesce(revived_at, queued_at)))"
        "  FROM inbox.follow_ups WHERE source = $1 AND processed_at IS NULL AND dead_at IS NULL),"
        " (SELECT count(*) FROM inbox.follow_ups WHERE source = $1 AND dead_at IS NOT NULL)",
        db_text(live->source->name));
    struct metric *gauges[] = {live->events.oldest, live->events.dead, live->follow_ups.oldest,
                               live->follow_ups.dead};
    for (int i = 0; row && i < (int)G_N_ELEMENTS(gauges); i++)
        metric_set(gauges[i], MAX(db_get_double(row, 0, i), 0));
    if (row)
        live_source_note_queues(live, db_get_text(row, 0, 0), db_get_text(row, 0, 2));
    return row != NULL;
}

static void watch(struct role *role, struct db *db, struct live_source *sources, size_t count)
{
    int64_t rest = 0;
    do {
        int64_t began = clock_steady();
        g_autoptr(GError) error = NULL;
        for (size_t i = 0; i < count && !process_stopping() && measure(db, &sources[i], &error);
             i++)
            role_beat(role);
        role_beat(role);
        if (error)
            role_lacks(role, "PostgreSQL", error->message);
        else
            role_has(role, "PostgreSQL");
        role_started(role);
        rest = error ? 0 : (clock_steady() - began) * WATCH_REST_FACTOR;
    } while (process_sleep(CLAMP(rest, WATCH_MS, LONGEST_WATCH_MS)));
}

static bool serve(struct role *role, const struct settings *settings,
                  const struct inbox_config *config, struct live_source *sources, GError **error)
{
    struct acceptor *acceptor = acceptor_start(config, sources, settings, error);
    if (!acceptor)
        return false;
    g_autoptr(db_t) db = db_new(settings->database_url, DB_TIMEOUT_MS);
    bool migrated = migrate(role, db, error);
    if (migrated && !process_stopping()) {
        acceptor_open(acceptor);
        for (size_t i = 0; i < config->source_count; i++)
            live_source_start(&sources[i]);
        watch(role, db, sources, config->source_count);
    }
    acceptor_stop(acceptor);
    return migrated;
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    g_autoptr(inbox_config_t) config = inbox_config_load(settings->inbox_config, error);
    if (!config)
        return false;
    g_autofree struct live_source *sources = g_new(struct live_source, config->source_count);
    for (size_t i = 0; i < config->source_count; i++)
        live_source_init(&sources[i], &config->sources[i], settings);
    bool served = serve(role, settings, config, sources, error);
    for (size_t i = 0; i < config->source_count; i++)
        live_source_close(&sources[i]);
    return served;
}

const struct role_type inbox_role = {"inbox", run};
