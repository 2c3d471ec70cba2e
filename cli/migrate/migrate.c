/* `migrate`: brings the schema and the topics up to date. */
#include "cli/migrate/topic_migration.h"
#include "cli/options.h"
#include "cli/servers/waiting.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/schema.h"

#include <stdlib.h>

static bool migrate_schema(void *db, GError **error)
{
    return schema_migrate(db, &fleet_schema, error);
}

static int run_migrate(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    int64_t wait = 0;
    if (!option_duration(invocation, "wait", &wait, &error))
        return usage_fail(error);
    int64_t deadline = wait ? clock_steady() + wait : NO_DEADLINE;

    log_set_role("migrate");
    g_autoptr(db_t) db = db_new(invocation->settings->database_url, 0);
    if (!keep_trying("PostgreSQL", migrate_schema, db, deadline, &error))
        return command_fail("%s", error->message);
    log_info("the schema is up to date");
    if (!invocation_option(invocation, "no-topics") &&
        !topics_migrate(invocation->settings, deadline, &error))
        return command_fail("%s", error->message);
    return EXIT_SUCCESS;
}

static setting_set needless_settings(const struct invocation *invocation)
{
    return invocation_option(invocation, "no-topics") ? USES_KAFKA : 0;
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Creates or upgrades the schema and the topics.\n"
               "It is safe to run twice, or twice at once, and waits for servers that are not up.",
    .example =
        "hookfleet migrate --kafka-brokers kafka:9092 --database-url postgres://db/hookfleet",
    .settings = USES_KAFKA | USES(PARTITIONS) | USES(REPLICATION_FACTOR) | USES(FLUSH_ONE_REPLICA) |
                USES(DATABASE_URL),
    .needless = needless_settings,
    .options =
        (const struct command_option[]){
            {"no-topics", NULL, "leave the topics to whoever manages them; see `hookfleet topics`"},
            {"wait", "DURATION", "give up on a server that is away for this long (default: never)"},
            {0},
        },
    .run = run_migrate,
};
