#include "cli/migrate/topic_check.h"

#include "common/kafka/topics.h"

static GPtrArray *compare_all(rd_kafka_t *client, const struct settings *settings,
                              const struct cluster_state *cluster, GError **error)
{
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

static bool all_have_leaders(const struct settings *settings, const struct cluster_state *cluster,
                             GError **error)
{
    g_auto(GStrv) needed = topics_needed(settings);
    for (char **name = needed; *name; name++) {
        const struct topic_state *state = g_hash_table_lookup(cluster->topics, *name);
        if (!state || !state->has_leaders)
            return error_set(error, ERROR_UNAVAILABLE, "%s has no leader yet", *name);
    }
    return true;
}

GPtrArray *topics_check(rd_kafka_t *client, const struct settings *settings, GError **error)
{
    g_autoptr(cluster_state) cluster = admin_read_cluster(client, error);
    return cluster ? compare_all(client, settings, cluster, error) : NULL;
}

/* Each broker learns of a new topic in its own time, so a second reading could know less. */
GPtrArray *topics_check_ready(rd_kafka_t *client, const struct settings *settings, GError **error)
{
    g_autoptr(cluster_state) cluster = admin_read_cluster(client, error);
    if (!cluster || !all_have_leaders(settings, cluster, error))
        return NULL;
    return compare_all(client, settings, cluster, error);
}
