/* `migrate`: brings the schema and the topics up to date. */
#include "cli/options.h"
#include "cli/patience.h"
#include "cli/topic_check.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/kafka/topics.h"

#include <stdlib.h>

struct topic_work {
    rd_kafka_t *client;
    const struct settings *settings;
};

static bool migrate_schema(void *db, GError **error)
{
    return schema_migrate(db, &fleet_schema, error);
}

static bool create_topics(void *context, GError **error)
{
    const struct topic_work *work = context;
    g_autoptr(cluster_state) cluster = admin_read_cluster(work->client, error);
    if (!cluster)
        return false;
    g_auto(GStrv) needed = topics_needed(work->settings);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (char **name = needed; *name; name++) {
        if (!g_hash_table_contains(cluster->topics, *name))
            g_ptr_array_add(missing, *name);
    }
    if (missing->len == 0)
        return true;
    g_ptr_array_add(missing, NULL);
    struct topic_plan plan = topic_plan_for(work->settings, cluster->brokers);
    log_info("new topics get %d partitions and a replication factor of %d", plan.partitions,
             plan.replicas);
    return admin_create_topics(work->client, (char **)missing->pdata, &plan, error);
}

/* Topics that were there before may be someone else's to change, so they are only judged. */
static bool judge_topics(void *context, GError **error)
{
    const struct topic_work *work = context;
    g_autoptr(GPtrArray) findings = topics_check_ready(work->client, work->settings, error);
    if (!findings)
        return false;
    bool usable = true;
    for (guint i = 0; i < findings->len; i++) {
        const struct topic_finding *finding = findings->pdata[i];
        log_write(finding->is_fault ? LOG_ERROR : LOG_WARN, "%s: %s", finding->topic,
                  finding->text);
        usable &= !finding->is_fault;
    }
    return usable || error_set(error, ERROR_INVALID,
                               "topics that existed already cannot be used as they are: change "
                               "what is named above, with kafka-configs.sh for example");
}

static bool migrate_topics(const struct settings *settings, int64_t deadline, GError **error)
{
    g_autoptr(rd_kafka_t) client = admin_open(settings, error);
    struct topic_work work = {client, settings};
    if (!client || !keep_trying("Kafka", create_topics, &work, deadline, error) ||
        !keep_trying("Kafka", judge_topics, &work, deadline, error))
        return false;
    log_info("the topics are up to date");
    return true;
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
        !migrate_topics(invocation->settings, deadline, &error))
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
    .settings = USES_KAFKA | USES(PARTITIONS) | USES(REPLICATION_FACTOR) | USES(DATABASE_URL),
    .needless = needless_settings,
    .options =
        (const struct command_option[]){
            {"no-topics", NULL, "leave the topics to whoever manages them; see `hookfleet topics`"},
            {"wait", "DURATION", "give up on a server that is away for this long (default: never)"},
            {0},
        },
    .run = run_migrate,
};
