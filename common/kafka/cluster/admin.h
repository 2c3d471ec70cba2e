/* Asks a cluster about its topics, creates them and changes them. Each call blocks for a few
 * seconds at most, and fails as unavailable if asking again may work. */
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

/* Reads every topic that the client may describe. */
struct cluster_state *admin_read_cluster(rd_kafka_t *client, GError **error);
void cluster_state_free(struct cluster_state *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cluster_state, cluster_state_free)

/* Asks for one topic by name. 0 if it does not exist, and negative on error. */
int admin_count_partitions(rd_kafka_t *client, const char *topic, GError **error);

/* A topic's configuration, as a table of names and values that the caller frees. */
GHashTable *admin_read_config(rd_kafka_t *client, const char *topic, GError **error);

#define TOPIC_MOST_SETTINGS 8

struct topic_plan {
    int partitions;
    int replicas;
    const char *config[2 * TOPIC_MOST_SETTINGS + 1]; /* names and values, alternating, then NULL */
};

/* Borrows the two texts. */
static inline void topic_plan_set(struct topic_plan *plan, const char *name, const char *value)
{
    guint used = g_strv_length((char **)plan->config);
    g_assert(used < 2 * TOPIC_MOST_SETTINGS);
    plan->config[used] = name;
    plan->config[used + 1] = value;
}

/* Gives a topic those of the plan's settings that it has no value of its own for, and says whether
 * there were any. Its others stay. */
MUST_CHECK bool admin_add_config(rd_kafka_t *client, const char *topic,
                                 const struct topic_plan *plan, bool *added, GError **error);

/* A topic that exists already is left as it is. With `on_trial`, the cluster only says whether it
 * would create it. */
MUST_CHECK bool admin_create_topic(rd_kafka_t *client, const char *name,
                                   const struct topic_plan *plan, bool on_trial, GError **error);
