/* The names of the topics and consumer groups. The caller frees each result. */
#pragma once

#include "common/process/settings.h"

#define TOPIC_EVENTS "events"
#define TOPIC_DELIVERIES "deliveries"
#define TOPIC_RESULTS "results"
#define TOPIC_PARKED "parked"
#define TOPIC_DEAD "dead"
#define TOPIC_POSITIONS "positions"

/* The recorder's second, which reads the parked topic. */
#define GROUP_BACKLOG "backlog"

/* The producer's second, which reads the events topic for ordered webhooks. */
#define GROUP_ORDER "order"

/* Where `dead replay` notes what it has replayed. */
#define GROUP_REPLAY "replay"

/* The prefix and `name`: a topic's name from the above, or a group's from its role's. */
char *topic_name(const struct settings *settings, const char *name);

/* The topic of one of the schedule's hops. */
char *topic_of_hop(const struct settings *settings, size_t hop);

/* Every topic that the settings call for. */
GStrv topics_needed(const struct settings *settings);

/* A subscription to every retry topic, whether or not RETRY_DELAYS still lists it. */
char *topics_retry_pattern(const struct settings *settings);

/* A retry topic's delay, read from its name; 0 for any other topic. */
int64_t topic_retry_delay(const struct settings *settings, const char *topic);
