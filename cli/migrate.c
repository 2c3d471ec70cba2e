/* `migrate`: brings the schema and the topics up to date. */
#include "cli/command.h"
#include "cli/topic_rules.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/kafka/topics.h"

#include <stdlib.h>

#define RETRY_PAUSE_MS 250

typedef bool (*step_function)(void *client, const struct settings *settings, GError **error);

/* Repeats a step for as long as its server is away. */
static bool run_step(const char *server, step_function step, void *client,
                     const struct settings *settings, int64_t deadline)
{
    g_autofree char *last_reason = NULL;
    for (;;) {
        g_autoptr(GError) error = NULL;
        if (step(client, settings, &error))
            return true;
        if (!error_is(error, ERROR_UNAVAILABLE) || clock_steady() >= deadline) {
            command_fail("%s: %s", server, error->message);
            return false;
        }
        if (g_strcmp0(last_reason, error->message) != 0) {
            log_info("waiting for %s: %s", server, error->message);
            g_free(last_reason);
            last_reason = g_strdup(error->message);
        }
        g_usleep(RETRY_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    }
}

static bool migrate_schema(void *db, const struct settings *settings G_GNUC_UNUSED, GError **error)
{
    return schema_migrate(db, &fleet_schema, error);
}

static bool create_topics(void *client, const struct settings *settings, GError **error)
{
    g_autoptr(cluster_state) cluster = admin_read_cluster(client, error);
    if (!cluster)
        return false;
    g_auto(GStrv) needed = topics_needed(settings);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (char **name = needed; *name; name++) {
        if (!g_hash_table_contains(cluster->topics, *name))
            g_ptr_array_add(missing, *name);
    }
    if (missing->len == 0)
        return true;
    g_ptr_array_add(missing, NULL);
    struct topic_plan plan = topic_plan_for(settings, cluster->brokers);
    log_info("new topics get %d partitions and a replication factor of %d", plan.partitions,
             plan.replicas);
    return admin_create_topics(client, (char **)missing->pdata, &plan, error);
}

/* Brokers learn of a new topic a moment after the controller has made it. */
static bool await_leaders(void *client, const struct settings *settings, GError **error)
{
    g_autoptr(cluster_state) cluster = admin_read_cluster(client, error);
    if (!cluster)
        return false;
    g_auto(GStrv) needed = topics_needed(settings);
    for (char **name = needed; *name; name++) {
        const struct topic_state *state = g_hash_table_lookup(cluster->topics, *name);
        if (!state || !state->has_leaders)
            return error_set(error, ERROR_UNAVAILABLE, "%s has no leader yet", *name);
    }
    return true;
}

/* Topics that were there before may be someone else's to change, so they are only judged. */
static bool judge_topics(void *client, const struct settings *settings, GError **error)
{
    g_autoptr(GPtrArray) findings = topics_compare(client, settings, error);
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

static bool migrate_topics(const struct settings *settings, int64_t deadline)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(rd_kafka_t) client = admin_open(settings, &error);
    if (!client) {
        command_fail("%s", error->message);
        return false;
    }
    return run_step("Kafka", create_topics, client, settings, deadline) &&
           run_step("Kafka", await_leaders, client, settings, deadline) &&
           run_step("Kafka", judge_topics, client, settings, deadline);
}

static int run_migrate(const struct invocation *invocation)
{
    const struct settings *settings = invocation->settings;
    const char *wait_text = invocation_option(invocation, "wait");
    g_autoptr(GError) error = NULL;
    int64_t wait = 0;
    if (wait_text && !duration_parse(wait_text, &wait, &error)) {
        command_fail("--wait: %s", error->message);
        return EXIT_USAGE;
    }
    int64_t deadline = wait ? clock_steady() + wait : INT64_MAX;

    log_set_role("migrate");
    g_autoptr(db_t) db = db_new(settings->database_url, 0);
    if (!run_step("PostgreSQL", migrate_schema, db, settings, deadline))
        return EXIT_FAILURE;
    log_info("the schema is up to date");
    if (invocation_option(invocation, "no-topics"))
        return EXIT_SUCCESS;
    if (!migrate_topics(settings, deadline))
        return EXIT_FAILURE;
    log_info("the topics are up to date");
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
