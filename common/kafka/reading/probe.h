/* Tells a role whether Kafka can be reached. librdkafka reports losing the brokers but not finding
 * them again, so after a loss this asks until one answers. An inner part of consumer.h. */
#pragma once

#include "common/kafka/reading/member.h"

struct probe;

/* Starts in doubt. Borrows `member`. */
struct probe *probe_new(const struct member *member);

/* Waits for a question that is on its way, a second at most. */
void probe_free(struct probe *probe);

/* Takes note of an error event of the client's. */
void probe_on_error(struct probe *probe, rd_kafka_event_t *event);

/* While it is on, and a little longer, lists the topics every second. Left to itself, librdkafka
 * takes up to 30 s to notice that a topic it waits for has been created. */
void probe_await_topic(struct probe *probe, bool on);

/* Call it a few times a second. */
void probe_tick(struct probe *probe);

bool probe_is_connected(const struct probe *probe);
