/* What the fleet needs of its topics, and how a topic compares. */
#pragma once

#include "common/kafka/admin.h"

/* The plan for the topics that are created on a cluster of this many brokers. */
struct topic_plan topic_plan_for(const struct settings *settings, int brokers);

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
