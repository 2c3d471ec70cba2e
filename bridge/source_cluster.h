/* Asks a source's cluster about the source, without joining its group. Each call blocks for a few
 * seconds at most. For one thread at a time. */
#pragma once

#include "bridge/config/config.h"
#include "common/kafka/lag/lag.h"

typedef struct source_cluster {
    const struct bridge_source *source;
    struct settings settings;
    char *group;
    rd_kafka_t *client;   /* sees what the source's consumer does */
    rd_kafka_t *onlooker; /* also sees open transactions; NULL until lag is measured */
} source_cluster_t;

/* The source's group without the prefix. The caller frees it. */
char *source_group(const struct bridge_source *source);

/* Borrows both, and connects in the background. */
struct source_cluster *source_cluster_open(const struct bridge_source *source,
                                           const struct settings *fleet, GError **error);
void source_cluster_free(struct source_cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_cluster_t, source_cluster_free)

/* The caller frees it. */
char *source_cluster_id(struct source_cluster *cluster, GError **error);

/* The partitions that the source's `topics` stand for now, topic by topic and in order. Fails if it
 * may not see a topic that it names. The caller destroys the list. */
rd_kafka_topic_partition_list_t *source_cluster_partitions(struct source_cluster *cluster,
                                                           GError **error);

/* Whether one entry of `topics` stands for any of them. */
bool source_partitions_include(const rd_kafka_topic_partition_list_t *partitions,
                               const char *entry);

/* `lag` borrows its name from the cluster. */
MUST_CHECK bool source_cluster_lag(struct source_cluster *cluster, struct group_lag *lag,
                                   GError **error);
