/* What the fleet needs of its topics, and how a topic compares. No I/O. */
#pragma once

#include "common/kafka/cluster/admin.h"

/* The plan for a topic that is created on a cluster of this many brokers. */
struct topic_plan topic_plan_for(const struct settings *settings, const char *topic, int brokers);

/* The settings that keep an acknowledged record from being lost, and that an existing topic has at
 * an unsafe value. Only the plan's `config` is set. */
struct topic_plan topic_safeguards_lacked(const struct settings *settings,
                                          const struct topic_state *state, GHashTable *config);

struct topic_finding {
    char *topic;
    char *text;
    bool is_fault; /* it breaks a guarantee; anything else is the operator's to choose */
};

/* An empty list of `struct topic_finding`. */
GPtrArray *topic_findings_new(void);

/* Adds every way in which one topic differs from the plan. `config` is NULL if it is missing. */
void topic_compare(const struct settings *settings, const struct cluster_state *cluster,
                   const char *topic, GHashTable *config, GPtrArray *findings);

/* The part of that which its configuration shows alone: every fault of a topic that exists. */
void topic_compare_config(const struct settings *settings, const char *topic, GHashTable *config,
                          GPtrArray *findings);
