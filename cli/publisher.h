/* What a command adds to common/kafka/writer_thread.h: it waits, counts what Kafka has
 * acknowledged, and stops at the first failure. */
#pragma once

#include "common/base/span.h"
#include "common/kafka/client.h"

typedef struct publisher publisher_t;

/* Waits up to `wait` for the cluster, and as long for each acknowledgement. Fails if `topic` does
 * not exist. */
struct publisher *publisher_open(const struct settings *settings, const char *topic, int64_t wait,
                                 GError **error);
void publisher_free(struct publisher *publisher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(publisher_t, publisher_free)

/* Copies the key and the value, and takes `headers`, which may be NULL. Blocks while too much is
 * unacknowledged. Fails once any record has. */
MUST_CHECK bool publisher_send(struct publisher *publisher, const char *topic, struct span key,
                               struct span value, rd_kafka_headers_t *headers, GError **error);

/* Waits until Kafka has answered for every record. Fails if any of them has. */
MUST_CHECK bool publisher_flush(struct publisher *publisher, GError **error);

int64_t publisher_acknowledged(const struct publisher *publisher);
