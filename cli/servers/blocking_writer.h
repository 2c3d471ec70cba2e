/* What a command adds to common/kafka/writing/writer_thread.h: it waits, counts what Kafka has
 * acknowledged, and stops at the first failure. */
#pragma once

#include "common/base/span.h"
#include "common/kafka/client.h"

typedef struct blocking_writer blocking_writer_t;

/* Waits up to `wait` for the cluster, and as long for each acknowledgement. Fails if `topic` does
 * not exist. */
struct blocking_writer *blocking_writer_open(const struct settings *settings, const char *topic,
                                             int64_t wait, GError **error);
void blocking_writer_free(struct blocking_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(blocking_writer_t, blocking_writer_free)

/* Copies the key and the value, and takes `headers`, which may be NULL. Blocks while too much is
 * unacknowledged. Fails once any record has. */
MUST_CHECK bool blocking_writer_send(struct blocking_writer *writer, const char *topic,
                                     struct span key, struct span value,
                                     rd_kafka_headers_t *headers, GError **error);

/* Waits until Kafka has answered for every record. Fails if any of them has. */
MUST_CHECK bool blocking_writer_flush(struct blocking_writer *writer, GError **error);

int64_t blocking_writer_acknowledged(const struct blocking_writer *writer);
