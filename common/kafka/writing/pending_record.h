/* A record that a writer (writer.h) has taken and Kafka has not yet acknowledged, with its own copy
 * of the bytes. It can be made on any thread. */
#pragma once

#include "common/kafka/writing/outgoing.h"

struct pending_record {
    GList link;
    struct writer_topic *topic;
    struct send_window *window; /* that it has yet to leave; a resend has none */
    bool has_failed;
    rd_kafka_headers_t *headers;
    struct callback written;
    void (*failed)(void *context, const char *why);
    struct span key;
    struct span value;
    uint8_t bytes[];
};

struct pending_record *pending_record_new(const struct outgoing *outgoing);
void pending_record_free(struct pending_record *record);

/* The memory that it takes, ours and librdkafka's. */
size_t pending_record_weight(const struct pending_record *record);
