/* Tells a role whether Kafka can be reached. librdkafka reports losing the brokers but not finding
 * them again, so after a loss this asks until one answers. For the loop's thread only. */
#pragma once

#include "common/kafka/client.h"
#include "common/process/loop.h"
#include "common/process/role.h"

struct probe;

/* Starts in doubt. Borrows its arguments. */
struct probe *probe_new(uv_loop_t *loop, struct role *role, rd_kafka_t *client);

/* Waits for a question that is on its way, a second at most. */
void probe_free(struct probe *probe);

/* Takes note of an error event of the client's. */
void probe_on_error(struct probe *probe, rd_kafka_event_t *event);

/* Call it a few times a second. */
void probe_tick(struct probe *probe);

bool probe_is_connected(const struct probe *probe);
