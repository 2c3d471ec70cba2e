#include "common/kafka/cluster/topic_rules.h"

#include "common/base/clock.h"
#include "common/kafka/topics.h"

#define SAFE_REPLICAS 3
#define RETENTION_MS (7 * DAY_MS)

#define UNCLEAN_ELECTION "unclean.leader.election.enable"
#define FLUSH "flush.messages"

static bool is_positions(const struct settings *settings, const char *topic)
{
    g_autofree char *positions = topic_name(settings, TOPIC_POSITIONS);
    return strcmp(topic, positions) == 0;
}

/* Kafka acknowledges from memory and counts on the other replicas, where there are any. */
static bool needs_flush(const struct settings *settings, int replicas)
{
    return replicas == 1 && settings->flush_one_replica;
}

struct topic_plan topic_plan_for(const struct settings *settings, const char *topic, int brokers)
{
    struct topic_plan plan = {
        .partitions = settings->partitions,
        .replicas = settings->replication_factor ?: CLAMP(brokers, 1, SAFE_REPLICAS),
    };
    if (plan.replicas >= SAFE_REPLICAS)
        topic_plan_set(&plan, "min.insync.replicas", "2");
    if (needs_flush(settings, plan.replicas))
        topic_plan_set(&plan, FLUSH, "1");
    topic_plan_set(&plan, UNCLEAN_ELECTION, "false");
    topic_plan_set(&plan, "message.timestamp.type", "LogAppendTime");
    topic_plan_set(&plan, "max.message.bytes", "2097152");
    if (is_positions(settings, topic)) {
        topic_plan_set(&plan, "cleanup.policy", "compact");
        topic_plan_set(&plan, "segment.ms", "3600000"); /* the open segment is never compacted */
    } else {
        topic_plan_set(&plan, "cleanup.policy", "delete");
        topic_plan_set(&plan, "retention.ms", "604800000");
    }
    return plan;
}

static bool config_is(GHashTable *config, const char *name, const char *value)
{
    const char *found = g_hash_table_lookup(config, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

struct topic_plan topic_safeguards_lacked(const struct settings *settings,
                                          const struct topic_state *state, GHashTable *config)
{
    struct topic_plan lacked = {0};
    if (config_is(config, UNCLEAN_ELECTION, "true"))
        topic_plan_set(&lacked, UNCLEAN_ELECTION, "false");
    if (needs_flush(settings, state->replicas) && !config_is(config, FLUSH, "1"))
        topic_plan_set(&lacked, FLUSH, "1");
    return lacked;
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

void topic_compare_config(const struct settings *settings, const char *topic, GHashTable *config,
                          GPtrArray *findings)
{
    struct comparison comparison = {topic, config, findings};
    if (!config_is(config, "message.timestamp.type", "LogAppendTime"))
        report_config(&comparison, true, "message.timestamp.type", "it must be LogAppendTime");
    if (config_number(&comparison, "max.message.bytes") < (int64_t)KAFKA_MAX_RECORD)
        report_config(&comparison, true, "max.message.bytes", "it must be at least 2097152");
    if (config_is(config, UNCLEAN_ELECTION, "true"))
        report_config(&comparison, true, UNCLEAN_ELECTION, "it must be false");
    if (is_positions(settings, topic)) {
        if (!config_is(config, "cleanup.policy", "compact"))
            report_config(&comparison, true, "cleanup.policy", "it must be compact");
        return;
    }
    if (!config_is(config, "cleanup.policy", "delete"))
        report_config(&comparison, true, "cleanup.policy", "it must be delete");
    compare_retention(&comparison, topic_retry_delay(settings, topic));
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
    topic_compare_config(settings, topic, config, findings);
    if (state->replicas >= SAFE_REPLICAS && config_number(&comparison, "min.insync.replicas") < 2)
        report_config(&comparison, false, "min.insync.replicas",
                      "with less than 2, losing one broker can lose records");
    if (needs_flush(settings, state->replicas) && !config_is(config, FLUSH, "1"))
        report_config(&comparison, false, FLUSH,
                      "with one replica and more than 1, a power cut loses records");
    if (state->replicas == 1 && cluster->brokers > 1)
        add_finding(&comparison, false,
                    g_strdup("it has one replica; losing one broker can lose records"));
}
