#include "cli/status/sources.h"

#include "bridge/source_cluster.h"
#include "common/kafka/cluster/offsets.h"

void status_measure_sources(const struct settings *settings,
                            void (*show)(void *context, const struct group_lag *lag), void *context,
                            GError **error)
{
    g_autoptr(bridge_config_t) config = bridge_config_load(settings, error);
    for (size_t i = 0; config && i < config->source_count; i++) {
        const struct bridge_source *source = &config->sources[i];
        g_autoptr(GError) failure = NULL;
        g_autoptr(source_cluster_t) cluster = source_cluster_open(source, settings, &failure);
        struct group_lag lag;
        if (cluster && source_cluster_lag(cluster, &lag, &failure)) {
            lag.members = offsets_count_members(cluster->client, lag.name);
            show(context, &lag);
        } else if (!*error) {
            g_propagate_prefixed_error(error, g_steal_pointer(&failure),
                                       "source %s: ", source->name);
        }
    }
}
