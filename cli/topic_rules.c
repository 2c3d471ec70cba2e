#include "cli/topic_rules.h"

#include "common/base/clock.h"
#include "common/kafka/topics.h"

#define SAFE_REPLICAS 3
#define RETENTION_MS (7 * DAY_MS)

/* Starts with the pair that only a topic with a replica to spare can have. */
static const char *const topic_config[] = {
    "min.insync.replicas",
    "2",
    "message.timestamp.type",
    "LogAppendTime",
    "cleanup.policy",
    "delete",
    "retention.ms",
    "604800000",
    "max.message.bytes",
    "2097152",
    NULL,
};

struct topic_plan topic_plan_for(const struct settings *settings, int brokers)
{
    int replicas = settings->replication_factor;
    replicas = replicas ? replicas : CLAMP(brokers, 1, SAFE_REPLICAS);
    return (struct topic_plan){settings->partitions, replicas,
                               topic_config + (replicas >= SAFE_REPLICAS ? 0 : 2)};
}

static void finding_free(gpointer data)
{
    struct topic_finding *finding = data;
    g_free(finding->topic);
    g_free(finding->text);
    g_free(finding);
}

struct comparison {
    const char *topic;
    GHashTable *config;
    GPtrArray *findings;
};

static void add_finding(const struct comparison *comparison, bool is_fault, char *text)
{
    struct topic_finding *finding = g_new(struct topic_finding, 1);
    finding->topic = g_strdup(comparison->topic);
    finding->text = text;
    finding->is_fault = is_fault;
    g_ptr_array_add(comparison->findings, finding);
}

static const char *config_text(const struct comparison *comparison, const char *name)
{
    const char *value = g_hash_table_lookup(comparison->config, name);
    return value ? value : "unset";
}

static int64_t config_number(const struct comparison *comparison, const char *name)
{
    return g_ascii_strtoll(config_text(comparison, name), NULL, 10);
}

static void report_config(const struct comparison *comparison, bool is_fault, const char *name,
                          const char *advice)
{
    add_finding(comparison, is_fault,
                g_strdup_printf("%s is %s; %s", name, config_text(comparison, name), advice));
}

static void compare_retention(const struct comparison *comparison, int64_t hop_delay)
{
    int64_t retention = config_number(comparison, "retention.ms");
    if (retention >= 0 && retention <= hop_delay)
        report_config(comparison, true, "retention.ms", "records would go before they are due");
    else if (retention >= 0 && retention < RETENTION_MS)
        report_config(comparison, false, "retention.ms",
                      "an outage that lasts longer loses records (7 days is advised)");
    if (config_number(comparison, "retention.bytes") > 0)
        report_config(comparison, false, "retention.bytes", "a larger backlog loses records");
}

static void compare_config(const struct comparison *comparison, const struct topic_state *state)
{
    if (strcmp(config_text(comparison, "message.timestamp.type"), "LogAppendTime") != 0)
        report_config(comparison, true, "message.timestamp.type", "it must be LogAppendTime");
    if (strcmp(config_text(comparison, "cleanup.policy"), "delete") != 0)
        report_config(comparison, true, "cleanup.policy", "it must be delete");
    if (config_number(comparison, "max.message.bytes") < (int64_t)KAFKA_MAX_RECORD)
        report_config(comparison, true, "max.message.bytes", "it must be at least 2097152");
    if (state->replicas >= SAFE_REPLICAS && config_number(comparison, "min.insync.replicas") < 2)
        report_config(comparison, false, "min.insync.replicas",
                      "with less than 2, losing one broker can lose records");
}

GPtrArray *topic_findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

void topic_compare(const struct settings *settings, const struct cluster_state *cluster,
                   const char *topic, GHashTable *config, GPtrArray *findings)
{
    struct comparison comparison = {topic, config, findings};
    const struct topic_state *state = g_hash_table_lookup(cluster->topics, topic);
    if (!state) {
        add_finding(&comparison, true, g_strdup("it does not exist"));
        return;
    }
    compare_config(&comparison, state);
    compare_retention(&comparison, topic_retry_delay(settings, topic));
    if (state->replicas == 1 && cluster->brokers > 1)
        add_finding(&comparison, false,
                    g_strdup("it has one replica; losing one broker can lose records"));
}
