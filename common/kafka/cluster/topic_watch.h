/* Keeps a role from being ready while a topic that it uses is missing, out of its reach or unfit
 * (topic_rules.h). It looks twice a minute, from a thread of its own. Once it has looked, a
 * Kafka that is away changes nothing. Safe from any thread. */
#pragma once

#include "common/kafka/client.h"
#include "common/process/role.h"

struct topic_watch;

/* Borrows its arguments. `awaited` is what the role is said to wait for if Kafka does not answer
 * the first look. */
struct topic_watch *topic_watch_start(struct role *role, const struct settings *settings,
                                      const char *awaited, GError **error);

/* Waits for a question that is on its way. Takes NULL. */
void topic_watch_stop(struct topic_watch *watch);

/* Copies the name. A topic that `may_be_missing` counts against the role only if it is unfit. */
void topic_watch_add(struct topic_watch *watch, const char *topic, bool may_be_missing);

/* How many partitions the topic had when it was last seen; 0 if it has not been. */
int topic_watch_partitions(struct topic_watch *watch, const char *topic);

/* Whether it has looked at every topic, waiting up to `wait` for that. Call role_started() only
 * after it has. */
bool topic_watch_has_looked(struct topic_watch *watch, int64_t wait);
