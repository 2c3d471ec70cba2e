/* The role's own thread: it starts the server, then relays the outbox and sweeps what has expired.
 */
#include "api/api.h"

#include "api/server.h"
#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/process/process.h"

#define SWEEP_EVERY_MS MINUTE_MS

struct upkeep {
    struct role *role;
    struct service *service;
    struct db *db;
    bool has_met_kafka;
    int64_t next_sweep;
};

/* Only start-up waits for Kafka. Later, an outage leaves every route but one working, so it is no
 * reason to take the API out of service. */
static void meet_kafka(struct upkeep *upkeep)
{
    g_autoptr(GError) error = NULL;
    upkeep->has_met_kafka = courier_check(upkeep->service->courier, &error);
    if (upkeep->has_met_kafka)
        role_has(upkeep->role, "Kafka");
    else
        role_lacks(upkeep->role, "Kafka", error->message);
}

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
        sweep(upkeep, &error))
        role_has(upkeep->role, "PostgreSQL");
    else if (!upkeep->service->has_schema && db_server_is_up(upkeep->db))
        role_lacks(upkeep->role, "PostgreSQL", error->message);
    else
        role_does_without(upkeep->role, "PostgreSQL", error->message);
}

static void keep_up(struct role *role, struct service *service)
{
    g_autoptr(db_t) db = db_new(service->settings->database_url, STATEMENT_DEADLINE_MS);
    struct upkeep upkeep = {.role = role, .service = service, .db = db};
    while (!process_stopping()) {
        role_beat(role);
        tend_database(&upkeep);
        if (!upkeep.has_met_kafka)
            meet_kafka(&upkeep);
        role_started(role);
        outbox_wait(service->outbox);
    }
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    struct service service = {.settings = settings, .courier = courier_new(settings, error)};
    if (!service.courier)
        return false;
    service.outbox = outbox_new(service.courier);

    struct api_server *server = api_server_start(&service, error);
    if (server) {
        log_info("listening on %s", settings->listen);
        keep_up(role, &service);
        api_server_stop(server);
    }
    courier_free(service.courier);
    outbox_free(service.outbox);
    return server != NULL;
}

const struct role_type api_role = {"api", run};
