#include "cli/topic_check.h"

#include "common/kafka/topics.h"

GPtrArray *topics_check(rd_kafka_t *client, const struct settings *settings, GError **error)
{
    g_autoptr(cluster_state) cluster = admin_read_cluster(client, error);
    if (!cluster)
        return NULL;
    g_autoptr(GPtrArray) findings = topic_findings_new();
    g_auto(GStrv) needed = topics_needed(settings);
    for (char **name = needed; *name; name++) {
        bool exists = g_hash_table_contains(cluster->topics, *name);
        g_autoptr(GHashTable) config = exists ? admin_read_config(client, *name, error) : NULL;
        if (exists && !config)
            return NULL;
        topic_compare(settings, cluster, *name, config, findings);
    }
    return g_steal_pointer(&findings);
}
