/* Writes records to Kafka from an event loop, and never gives up on one: a record that fails is
 * sent again until it is acknowledged, so it may be written twice. A client that turns fatal, as
 * one can when a broker fails over, is replaced. For the loop's thread only. */
#pragma once

#include "common/base/span.h"
#include "common/kafka/client.h"
#include "common/process/loop.h"
#include "common/process/role.h"

#include <protobuf-c/protobuf-c.h>

struct writer;
struct writer_topic;

struct outgoing {
    struct writer_topic *topic;
    struct span key;
    struct span value; /* or else: */
    const ProtobufCMessage *message;
    rd_kafka_headers_t *headers; /* NULL, or taken */
    struct callback written;     /* once Kafka has acknowledged it */
};

/* Borrows `settings`. `relieved` is called when a writer that was full no longer is. */
struct writer *writer_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                          struct callback relieved, GError **error);

/* Drops what has not been acknowledged, without calling back. */
void writer_free(struct writer *writer);

/* A handle that lasts as long as the writer. Takes `name`. */
struct writer_topic *writer_topic(struct writer *writer, char *name);

/* Copies the bytes. It takes a record even when full. */
void writer_send(struct writer *writer, const struct outgoing *outgoing);

/* Whether so much awaits acknowledgement that the caller should take on no more work. */
bool writer_is_full(const struct writer *writer);
