/* The role's own thread: it starts the server, then relays the outbox, makes retries due and sweeps
 * what has expired. */
#include "api/api.h"

#include "api/rules/console_config.h"
#include "api/server.h"
#include "api/store/retries.h"
#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/kafka/topics.h"
#include "common/process/process.h"

#define SWEEP_EVERY_MS MINUTE_MS
#define KAFKA_TIMEOUT_MS (10 * SECOND_MS)

struct upkeep {
    struct role *role;
    struct service *service;
    struct db *db;
    int64_t next_sweep;
};

static bool sweep(struct upkeep *upkeep, GError **error)
{
    if (clock_steady() < upkeep->next_sweep)
        return true;
    upkeep->next_sweep = clock_steady() + SWEEP_EVERY_MS;
    return db_script(upkeep->db,
                     "DELETE FROM hookfleet.console_links WHERE hash IN ("
                     " SELECT hash FROM hookfleet.console_links WHERE expires_at < now()"
                     " LIMIT 100000 FOR UPDATE SKIP LOCKED);"
                     "DELETE FROM hookfleet.idempotent_answers WHERE (scope, key) IN ("
                     " SELECT scope, key FROM hookfleet.idempotent_answers WHERE expires_at < now()"
                     " LIMIT 100000 FOR UPDATE SKIP LOCKED)",
                     error);
}

static bool continue_retries(struct upkeep *upkeep, GError **error)
{
    bool found_work = false;
    if (!retries_continue(upkeep->db, &found_work, error))
        return false;
    if (found_work)
        outbox_wake(upkeep->service->outbox); /* there may be more */
    return true;
}

static bool await_schema(struct upkeep *upkeep, GError **error)
{
    if (!upkeep->service->has_schema && !schema_check(upkeep->db, &fleet_schema, error))
        return false;
    upkeep->service->has_schema = true;
    return true;
}

/* Events are taken without PostgreSQL, so its outage is no reason to take the API out of service.
 * But a replica that has never been able to use a server which is up has a wrong setting or lacks a
 * migration, and must not replace one that works. */
static void tend_database(struct upkeep *upkeep)
{
    g_autoptr(GError) error = NULL;
    if (await_schema(upkeep, &error) && outbox_relay(upkeep->service->outbox, upkeep->db, &error) &&
        continue_retries(upkeep, &error) && sweep(upkeep, &error))
        role_has(upkeep->role, "PostgreSQL");
    else if (!upkeep->service->has_schema && db_server_is_up(upkeep->db))
        role_lacks(upkeep->role, "PostgreSQL", error->message);
    else
        role_does_without(upkeep->role, "PostgreSQL", error->message);
}

/* Only start-up waits for Kafka. Later, an outage leaves every route but one working, so it is no
 * reason to take the API out of service. */
static void keep_up(struct role *role, struct service *service, struct topic_watch *topics)
{
    g_autoptr(db_t) db = db_new(service->settings->database_url, STATEMENT_DEADLINE_MS);
    struct upkeep upkeep = {.role = role, .service = service, .db = db};
    while (!process_stopping()) {
        role_beat(role);
        tend_database(&upkeep);
        if (topic_watch_has_looked(topics, SECOND_MS))
            role_started(role);
        outbox_wait(service->outbox);
    }
}

static struct writer_thread *start_writer(struct role *role, const struct settings *settings,
                                          struct topic_watch *topics, GError **error)
{
    static const char *const written[] = {TOPIC_EVENTS, TOPIC_DELIVERIES};
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        g_autofree char *topic = topic_name(settings, written[i]);
        topic_watch_add(topics, topic, false);
    }
    struct writer_options options = {
        .settings = settings, .role = role, .is_awaited = true, .timeout = KAFKA_TIMEOUT_MS};
    return writer_thread_start(&options, error);
}

static bool serve(struct role *role, const struct settings *settings, struct topic_watch *topics,
                  GError **error)
{
    g_autoptr(console_config_t) console = console_config_read(settings->console_config, error);
    if (!console)
        return false;
    struct service service = {.settings = settings,
                              .console = console,
                              .writer = start_writer(role, settings, topics, error)};
    if (!service.writer)
        return false;
    service.outbox = outbox_new(service.writer, settings);
    service.tokens = token_cache_start(settings->database_url);

    struct api_server *server = api_server_start(&service, error);
    if (server) {
        log_info("listening on %s", settings->listen);
        if (settings->public_listen)
            log_info("listening for customers on %s", settings->public_listen);
        keep_up(role, &service, topics);
        api_server_stop(server);
    }
    writer_thread_stop(service.writer);
    token_cache_stop(service.tokens);
    outbox_free(service.outbox);
    return server != NULL;
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    struct topic_watch *topics = topic_watch_start(role, settings, "Kafka", error);
    bool served = topics && serve(role, settings, topics, error);
    topic_watch_stop(topics);
    return served;
}

const struct role_type api_role = {"api", run};
