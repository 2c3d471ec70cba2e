/* A record to be handed to a writer (writer.h). */
#pragma once

#include "common/base/span.h"
#include "common/kafka/client.h"
#include "common/process/loop.h"

#include <protobuf-c/protobuf-c.h>

struct writer_topic;

struct outgoing {
    struct writer_topic *topic;
    struct span key;
    struct span value; /* or else: */
    const ProtobufCMessage *message;
    rd_kafka_headers_t *headers; /* NULL, or taken */
    struct callback written;     /* once Kafka has acknowledged it */

    /* NULL, or called in place of `written`, with its context, and never from within writer_send().
     * The record may arrive all the same. */
    void (*failed)(void *context, const char *why);
};
