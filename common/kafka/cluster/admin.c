#include "common/kafka/cluster/admin.h"

#include "common/base/log.h"

#define METADATA_TIMEOUT_MS 5000
#define ONE_TOPIC_TIMEOUT_MS 2000
#define DESCRIBE_TIMEOUT_MS 5000
#define CHANGE_TIMEOUT_MS 15000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy)

/* A producer would ask for an id that it has no use for. */
rd_kafka_t *admin_open(const struct settings *settings, GError **error)
{
    return kafka_open(RD_KAFKA_CONSUMER, kafka_configure(settings, RD_KAFKA_CONSUMER, NULL), error);
}

static enum error_code code_of(rd_kafka_resp_err_t problem)
{
    switch (problem) {
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_INVALID_PARTITIONS:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_INVALID_REQUEST:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
    case RD_KAFKA_RESP_ERR__INVALID_ARG:
        return ERROR_INVALID;
    default:
        return ERROR_UNAVAILABLE;
    }
}

static bool topic_fail(const char *topic, const char *right, rd_kafka_resp_err_t problem,
                       const char *detail, GError **error)
{
    if (kafka_is_refusal(problem))
        return kafka_fail(problem, right, topic, error);
    return error_set(error, code_of(problem), "%s: %s", topic,
                     detail ? detail : rd_kafka_err2str(problem));
}

static struct topic_state *topic_state_of(const rd_kafka_metadata_topic_t *topic)
{
    struct topic_state *state = g_new0(struct topic_state, 1);
    state->partitions = topic->partition_cnt;
    state->has_leaders = topic->partition_cnt > 0;
    for (int i = 0; i < topic->partition_cnt; i++) {
        state->replicas = topic->partitions[i].replica_cnt;
        state->has_leaders &= topic->partitions[i].leader >= 0;
    }
    return state;
}

struct cluster_state *admin_read_cluster(rd_kafka_t *client, GError **error)
{
    const rd_kafka_metadata_t *metadata = NULL;
    rd_kafka_resp_err_t problem =
        rd_kafka_metadata(client, 1, NULL, &metadata, METADATA_TIMEOUT_MS);
    if (problem) {
        error_report(error, ERROR_UNAVAILABLE, "no broker answers (%s)", rd_kafka_err2str(problem));
        return NULL;
    }
    struct cluster_state *cluster = g_new0(struct cluster_state, 1);
    cluster->brokers = metadata->broker_cnt;
    cluster->topics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = 0; i < metadata->topic_cnt; i++)
        g_hash_table_insert(cluster->topics, g_strdup(metadata->topics[i].topic),
                            topic_state_of(&metadata->topics[i]));
    rd_kafka_metadata_destroy(metadata);
    return cluster;
}

void cluster_state_free(struct cluster_state *cluster)
{
    g_hash_table_unref(cluster->topics);
    g_free(cluster);
}

int admin_count_partitions(rd_kafka_t *client, const char *topic, GError **error)
{
    rd_kafka_topic_t *handle = rd_kafka_topic_new(client, topic, NULL);
    if (!handle) {
        error_report(error, ERROR_INVALID, "%s is not a topic's name", topic);
        return -1;
    }
    const rd_kafka_metadata_t *metadata = NULL;
    rd_kafka_resp_err_t problem =
        rd_kafka_metadata(client, 0, handle, &metadata, ONE_TOPIC_TIMEOUT_MS);
    rd_kafka_topic_destroy(handle);
    if (problem) {
        error_report(error, ERROR_UNAVAILABLE, "no broker answers (%s)", rd_kafka_err2str(problem));
        return -1;
    }
    problem = metadata->topic_cnt ? metadata->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    int partitions = problem ? 0 : metadata->topics->partition_cnt;
    rd_kafka_metadata_destroy(metadata);
    if (!problem || problem == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
        return partitions;
    kafka_fail(problem, "Describe", topic, error);
    return -1;
}

static rd_kafka_AdminOptions_t *options_new(rd_kafka_t *client, int timeout)
{
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(client, RD_KAFKA_ADMIN_OP_ANY);
    rd_kafka_AdminOptions_set_request_timeout(options, timeout, NULL, 0);
    rd_kafka_AdminOptions_set_operation_timeout(options, timeout, NULL, 0);
    return options;
}

/* The request's own timeout bounds the wait. */
static rd_kafka_event_t *await_answer(rd_kafka_queue_t *queue, GError **error)
{
    g_autoptr(rd_kafka_event_t) answer = NULL;
    while (!answer)
        answer = rd_kafka_queue_poll(queue, -1);
    if (!rd_kafka_event_error(answer))
        return g_steal_pointer(&answer);
    error_report(error, code_of(rd_kafka_event_error(answer)), "%s",
                 rd_kafka_event_error_string(answer));
    return NULL;
}

static bool check_resource(const char *topic, const char *right,
                           const rd_kafka_ConfigResource_t **found, size_t count, GError **error)
{
    if (count == 0)
        return topic_fail(topic, right, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, NULL, error);
    return !rd_kafka_ConfigResource_error(*found) ||
           topic_fail(topic, right, rd_kafka_ConfigResource_error(*found),
                      rd_kafka_ConfigResource_error_string(*found), error);
}

/* With `own_only`, leaves out what the topic has from the broker's defaults. */
static GHashTable *describe(rd_kafka_t *client, const char *topic, bool own_only, GError **error)
{
    g_autoptr(rd_kafka_queue_t) queue = rd_kafka_queue_new(client);
    g_autoptr(rd_kafka_AdminOptions_t) options = options_new(client, DESCRIBE_TIMEOUT_MS);
    g_autoptr(rd_kafka_ConfigResource_t) asked =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    rd_kafka_DescribeConfigs(client, &asked, 1, options, queue);
    g_autoptr(rd_kafka_event_t) answer = await_answer(queue, error);
    if (!answer)
        return NULL;
    size_t count = 0;
    const rd_kafka_ConfigResource_t **found = rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(answer), &count);
    if (!check_resource(topic, "DescribeConfigs", found, count, error))
        return NULL;

    GHashTable *config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(*found, &count);
    for (size_t i = 0; i < count; i++) {
        if (!own_only ||
            rd_kafka_ConfigEntry_source(entries[i]) == RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG)
            g_hash_table_insert(config, g_strdup(rd_kafka_ConfigEntry_name(entries[i])),
                                g_strdup(rd_kafka_ConfigEntry_value(entries[i])));
    }
    return config;
}

GHashTable *admin_read_config(rd_kafka_t *client, const char *topic, GError **error)
{
    return describe(client, topic, false, error);
}

static void set_config(void *name, void *value, void *resource)
{
    rd_kafka_ConfigResource_set_config(resource, name, value);
}

/* Older librdkafka can only replace all of a topic's own settings at once. */
bool admin_add_config(rd_kafka_t *client, const char *topic, const struct topic_plan *plan,
                      bool *added, GError **error)
{
    *added = false;
    g_autoptr(GHashTable) own = describe(client, topic, true, error);
    if (!own)
        return false;
    g_autoptr(rd_kafka_ConfigResource_t) wanted =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    g_hash_table_foreach(own, set_config, wanted);
    g_autoptr(GString) news = g_string_new(NULL);
    for (const char *const *pair = plan->config; *pair; pair += 2) {
        if (g_hash_table_contains(own, pair[0]))
            continue;
        rd_kafka_ConfigResource_set_config(wanted, pair[0], pair[1]);
        g_string_append_printf(news, " %s=%s", pair[0], pair[1]);
    }
    if (news->len == 0)
        return true;

    g_autoptr(rd_kafka_queue_t) queue = rd_kafka_queue_new(client);
    g_autoptr(rd_kafka_AdminOptions_t) options = options_new(client, CHANGE_TIMEOUT_MS);
    rd_kafka_AlterConfigs(client, &wanted, 1, options, queue);
    g_autoptr(rd_kafka_event_t) answer = await_answer(queue, error);
    if (!answer)
        return false;
    size_t count = 0;
    const rd_kafka_ConfigResource_t **found =
        rd_kafka_AlterConfigs_result_resources(rd_kafka_event_AlterConfigs_result(answer), &count);
    *added = check_resource(topic, "AlterConfigs", found, count, error);
    if (*added)
        log_info("gave the topic %s%s", topic, news->str);
    return *added;
}

static bool check_created(rd_kafka_event_t *answer, const struct topic_plan *plan, bool on_trial,
                          GError **error)
{
    size_t count = 0;
    const rd_kafka_topic_result_t **results =
        rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(answer), &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = rd_kafka_topic_result_name(results[i]);
        rd_kafka_resp_err_t problem = rd_kafka_topic_result_error(results[i]);
        if (problem && problem != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS)
            return topic_fail(name, "Create", problem,
                              rd_kafka_topic_result_error_string(results[i]), error);
        if (!problem && !on_trial)
            log_info("created the topic %s, with %d partitions and a replication factor of %d",
                     name, plan->partitions, plan->replicas);
    }
    return true;
}

bool admin_create_topic(rd_kafka_t *client, const char *name, const struct topic_plan *plan,
                        bool on_trial, GError **error)
{
    char problem[256];
    g_autoptr(rd_kafka_NewTopic_t) topic =
        rd_kafka_NewTopic_new(name, plan->partitions, plan->replicas, problem, sizeof problem);
    if (!topic)
        return error_set(error, ERROR_INVALID, "%s: %s", name, problem);
    for (const char *const *pair = plan->config; *pair; pair += 2)
        rd_kafka_NewTopic_set_config(topic, pair[0], pair[1]);

    g_autoptr(rd_kafka_queue_t) queue = rd_kafka_queue_new(client);
    g_autoptr(rd_kafka_AdminOptions_t) options = options_new(client, CHANGE_TIMEOUT_MS);
    rd_kafka_AdminOptions_set_validate_only(options, on_trial, NULL, 0);
    rd_kafka_CreateTopics(client, &topic, 1, options, queue);
    g_autoptr(rd_kafka_event_t) answer = await_answer(queue, error);
    return answer && check_created(answer, plan, on_trial, error);
}
