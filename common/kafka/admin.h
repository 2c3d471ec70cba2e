/* Asks a cluster about its topics, and creates them. Each call blocks for a few seconds at most,
 * and fails as unavailable if asking again may work. */
#pragma once

#include "common/kafka/client.h"

/* A client for the calls below. */
rd_kafka_t *admin_open(const struct settings *settings, GError **error);

struct topic_state {
    int partitions;
    int replicas;
    bool has_leaders; /* every partition has one */
};

struct cluster_state {
    int brokers;
    GHashTable *topics; /* name -> struct topic_state */
};
typedef struct cluster_state cluster_state;

/* Reads every topic, since asking for one by name can make a broker create it. */
struct cluster_state *admin_read_cluster(rd_kafka_t *client, GError **error);
void cluster_state_free(struct cluster_state *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cluster_state, cluster_state_free)

/* A topic's configuration, as a table of names and values that the caller frees. */
GHashTable *admin_read_config(rd_kafka_t *client, const char *topic, GError **error);

struct topic_plan {
    int partitions;
    int replicas;
    const char *const *config; /* names and values, alternating; ends with NULL */
};

/* Creates the topics in a NULL-terminated list. One that exists already is left as it is. */
MUST_CHECK bool admin_create_topics(rd_kafka_t *client, char *const *names,
                                    const struct topic_plan *plan, GError **error);
