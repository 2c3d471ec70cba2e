/* `topics`: what the fleet needs of Kafka, for those who manage topics and rights themselves. */
#include "common/kafka/topics.h"
#include "cli/output/print.h"

#include "cli/migrate/topic_check.h"
#include "cli/options.h"
#include "cli/output/table.h"

#include <stdlib.h>

/* The plan that is printed assumes a cluster that can lose a broker. */
#define ASSUMED_BROKERS 3

static const char *const group_names[] = {"producer",    "dispatcher", "scheduler", "recorder",
                                          GROUP_BACKLOG, GROUP_ORDER,  GROUP_REPLAY};

static json_object *describe_topic(const struct settings *settings, const char *name)
{
    struct topic_plan plan = topic_plan_for(settings, name, ASSUMED_BROKERS);
    json_object *topic = json_object_new_object();
    json_set_text(topic, "name", name);
    json_set_int(topic, "partitions", plan.partitions);
    json_set_int(topic, "replicationFactor", plan.replicas);
    json_object *config = json_object_new_object();
    for (const char *const *pair = plan.config; *pair; pair += 2)
        json_set_text(config, pair[0], pair[1]);
    json_object_object_add(topic, "config", config);
    return topic;
}

static void print_needs_as_json(const struct settings *settings)
{
    g_autoptr(json_object) needs = json_object_new_object();
    json_object *topics = json_object_new_array();
    json_object *groups = json_object_new_array();
    json_object_object_add(needs, "topics", topics);
    json_object_object_add(needs, "groups", groups);
    g_auto(GStrv) names = topics_needed(settings);
    for (char **name = names; *name; name++)
        json_object_array_add(topics, describe_topic(settings, *name));
    for (size_t i = 0; i < G_N_ELEMENTS(group_names); i++) {
        g_autofree char *group = topic_name(settings, group_names[i]);
        json_object_array_add(groups, json_object_new_string(group));
    }
    print_json(needs);
}

static void print_config(const struct settings *settings, const char *topic)
{
    struct topic_plan plan = topic_plan_for(settings, topic, ASSUMED_BROKERS);
    for (const char *const *pair = plan.config; *pair; pair += 2)
        printf("  %s=%s\n", pair[0], pair[1]);
}

static void print_needs(const struct settings *settings)
{
    struct table *table = table_new((const char *[]){"TOPIC", "PARTITIONS", "REPLICAS", NULL});
    g_auto(GStrv) names = topics_needed(settings);
    for (char **name = names; *name; name++) {
        struct topic_plan plan = topic_plan_for(settings, *name, ASSUMED_BROKERS);
        table_add(table, *name);
        table_add_number(table, plan.partitions);
        table_add_number(table, plan.replicas);
    }
    table_print(table);
    g_autofree char *positions = topic_name(settings, TOPIC_POSITIONS);
    printf("\n%s with:\n", positions);
    print_config(settings, positions);
    puts("\nEach of the others with:");
    print_config(settings, *names);
    puts("\nConsumer groups:");
    for (size_t i = 0; i < G_N_ELEMENTS(group_names); i++)
        printf("  %s.%s\n", settings->topic_prefix, group_names[i]);
}

static void print_findings_as_json(const GPtrArray *findings, bool usable)
{
    g_autoptr(json_object) report = json_object_new_object();
    json_object *list = json_object_new_array();
    json_set_bool(report, "usable", usable);
    json_object_object_add(report, "findings", list);
    for (guint i = 0; i < findings->len; i++) {
        const struct topic_finding *finding = findings->pdata[i];
        json_object *item = json_object_new_object();
        json_set_text(item, "topic", finding->topic);
        json_set_text(item, "level", finding->is_fault ? "error" : "warning");
        json_set_text(item, "detail", finding->text);
        json_object_array_add(list, item);
    }
    print_json(report);
}

static void print_findings(const GPtrArray *findings)
{
    if (findings->len == 0) {
        puts("Every topic is there and set as it should be.");
        return;
    }
    struct table *table = table_new((const char *[]){"TOPIC", "LEVEL", "DETAIL", NULL});
    for (guint i = 0; i < findings->len; i++) {
        const struct topic_finding *finding = findings->pdata[i];
        table_add(table, finding->topic);
        table_add(table, finding->is_fault ? "error" : "warning");
        table_add(table, finding->text);
    }
    table_print(table);
}

static int check_cluster(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(rd_kafka_t) client = admin_open(invocation->settings, &error);
    g_autoptr(GPtrArray) findings =
        client ? topics_check(client, invocation->settings, &error) : NULL;
    if (!findings)
        return command_fail("Kafka: %s", error->message);
    bool usable = true;
    for (guint i = 0; i < findings->len; i++)
        usable &= !((const struct topic_finding *)findings->pdata[i])->is_fault;
    if (invocation_option(invocation, "json"))
        print_findings_as_json(findings, usable);
    else
        print_findings(findings);
    return usable ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_topics(const struct invocation *invocation)
{
    if (invocation_option(invocation, "check"))
        return check_cluster(invocation);
    if (invocation_option(invocation, "json"))
        print_needs_as_json(invocation->settings);
    else
        print_needs(invocation->settings);
    return EXIT_SUCCESS;
}

static setting_set needless_settings(const struct invocation *invocation)
{
    return invocation_option(invocation, "check") ? 0 : USES(KAFKA_BROKERS) | USES(KAFKA_CONFIG);
}

const struct command topics_command = {
    .name = "topics",
    .summary = "Prints the topics and consumer groups that the fleet needs.\n"
               "Only --check talks to Kafka.",
    .example = "hookfleet topics --check --kafka-brokers kafka:9092",
    .settings = USES_KAFKA | USES(PARTITIONS) | USES(REPLICATION_FACTOR) | USES(FLUSH_ONE_REPLICA),
    .needless = needless_settings,
    .options =
        (const struct command_option[]){
            {"check", NULL, "compare the cluster with them; exit with 1 if it cannot be used"},
            JSON_OPTION,
            {0},
        },
    .run = run_topics,
};
