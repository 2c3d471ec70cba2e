/* Reads the fleet's topics from a cluster, and holds them against the rules. */
#pragma once

#include "common/kafka/cluster/topic_rules.h"

/* Every way in which the cluster's topics differ from the plan, as `struct topic_finding`. The
 * caller frees the list. */
GPtrArray *topics_check(rd_kafka_t *client, const struct settings *settings, GError **error);

/* The same for topics that were just created: unavailable until each is there and has leaders. */
GPtrArray *topics_check_ready(rd_kafka_t *client, const struct settings *settings, GError **error);
