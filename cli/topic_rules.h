/* What the fleet needs of its topics, and how a cluster compares. */
#pragma once

#include "common/kafka/admin.h"

/* The plan for the topics that are created on a cluster of this many brokers. */
struct topic_plan topic_plan_for(const struct settings *settings, int brokers);

struct topic_finding {
    char *topic;
    char *text;
    bool is_fault; /* it breaks a guarantee; anything else is the operator's to choose */
};

/* Every way in which the cluster's topics differ from the plan, as `struct topic_finding`. The
 * caller frees the list. */
GPtrArray *topics_compare(rd_kafka_t *client, const struct settings *settings, GError **error);
