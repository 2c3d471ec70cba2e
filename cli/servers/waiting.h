/* Waiting for a server that is not up yet. */
#pragma once

#include "common/base/clock.h"
#include "common/kafka/client.h"

#define NO_DEADLINE INT64_MAX

#define DEFAULT_WAIT_MS MINUTE_MS
#define WAIT_OPTION \
    { \
        "wait", "DURATION", "give up on a Kafka that is away for this long (default: 1m)" \
    }

typedef bool (*repeatable_step)(void *context, GError **error);

/* Repeats `step` while it fails as unavailable, until `deadline` on the steady clock. The log says
 * what is being waited for, and an error starts with `server`. */
MUST_CHECK bool keep_trying(const char *server, repeatable_step step, void *context,
                            int64_t deadline, GError **error);

/* Waits up to `wait` for the cluster. Returns the topic's number of partitions, or 0 on error, as
 * when there is no such topic. */
int await_topic(rd_kafka_t *client, const char *topic, int64_t wait, GError **error);
