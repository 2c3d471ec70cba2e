#include "bridge/source_cluster.h"

#include "bridge/config/topic_choice.h"
#include "common/kafka/cluster/admin.h"
#include "common/kafka/topics.h"
#include "common/rules/event.h"

#define TIMEOUT_MS 4000

char *source_group(const struct bridge_source *source)
{
    return g_strconcat("bridge.", source->name, NULL);
}

static rd_kafka_t *open_client(const struct source_cluster *cluster, bool sees_all, GError **error)
{
    static const char *const tuning[] = {"enable.partition.eof", "true", "fetch.wait.max.ms", "50",
                                         NULL};
    rd_kafka_conf_t *conf = kafka_configure(&cluster->settings, RD_KAFKA_CONSUMER, tuning);
    kafka_set(conf, "group.id", cluster->group);
    if (sees_all)
        kafka_set(conf, "isolation.level", "read_uncommitted");
    return kafka_open(RD_KAFKA_CONSUMER, conf, error);
}

struct source_cluster *source_cluster_open(const struct bridge_source *source,
                                           const struct settings *fleet, GError **error)
{
    g_autofree char *group = source_group(source);
    struct source_cluster *cluster = g_new(struct source_cluster, 1);
    *cluster = (struct source_cluster){.source = source,
                                       .settings = bridge_source_cluster(source, fleet),
                                       .group = topic_name(fleet, group)};
    cluster->client = open_client(cluster, false, error);
    if (!cluster->client)
        g_clear_pointer(&cluster, source_cluster_free);
    return cluster;
}

static void close_client(rd_kafka_t *client)
{
    if (client)
        rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void source_cluster_free(struct source_cluster *cluster)
{
    if (!cluster)
        return;
    close_client(cluster->client);
    close_client(cluster->onlooker);
    g_free(cluster->group);
    g_free(cluster);
}

char *source_cluster_id(struct source_cluster *cluster, GError **error)
{
    char *given = rd_kafka_clusterid(cluster->client, TIMEOUT_MS);
    if (!given) {
        error_report(error, ERROR_UNAVAILABLE, "no broker gives the cluster's id");
        return NULL;
    }
    char *id = g_strdup(given);
    rd_kafka_mem_free(cluster->client, given);
    return id;
}

static bool is_read(const struct source_cluster *cluster, const char *topic)
{
    for (const char **entry = cluster->source->topics; *entry; entry++) {
        if (topic_is_chosen(&cluster->settings, *entry, topic))
            return true;
    }
    return false;
}

rd_kafka_topic_partition_list_t *source_cluster_partitions(struct source_cluster *cluster,
                                                           GError **error)
{
    rd_kafka_poll(cluster->client, 0); /* or error events would pile up */
    g_autoptr(cluster_state) state = admin_read_cluster(cluster->client, error);
    if (!state)
        return NULL;
    /* A listing leaves out what is forbidden, as if it did not exist. */
    for (const char **entry = cluster->source->topics; *entry; entry++) {
        if (!topic_is_glob(*entry) && !g_hash_table_contains(state->topics, *entry) &&
            admin_count_partitions(cluster->client, *entry, error) < 0)
            return NULL;
    }
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    GHashTableIter each;
    const char *name = NULL;
    const struct topic_state *topic = NULL;
    g_hash_table_iter_init(&each, state->topics);
    while (g_hash_table_iter_next(&each, (void **)&name, (void **)&topic)) {
        if (is_read(cluster, name))
            rd_kafka_topic_partition_list_add_range(list, name, 0, topic->partitions - 1);
    }
    rd_kafka_topic_partition_list_sort(list, NULL, NULL);
    return list;
}

bool source_partitions_include(const rd_kafka_topic_partition_list_t *partitions, const char *entry)
{
    for (int i = 0; i < partitions->cnt; i++) {
        if (event_type_matches(entry, partitions->elems[i].topic))
            return true;
    }
    return false;
}

bool source_cluster_lag(struct source_cluster *cluster, struct group_lag *lag, GError **error)
{
    *lag = (struct group_lag){.name = cluster->group, .members = -1};
    if (!cluster->onlooker && !(cluster->onlooker = open_client(cluster, true, error)))
        return false;
    rd_kafka_poll(cluster->onlooker, 0);
    g_autoptr(rd_kafka_topic_partition_list_t) partitions =
        source_cluster_partitions(cluster, error);
    return partitions &&
           (partitions->cnt == 0 ||
            lag_measure_other(cluster->onlooker, cluster->client, partitions, lag, error));
}
