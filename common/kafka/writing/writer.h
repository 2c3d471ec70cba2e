/* The one way to write to Kafka: from an event loop, or through writer_thread.h from anywhere else.
 * It never creates a topic. For the loop's thread only.
 *
 * A record is copied, waits for others if the load is heavy (send_queue.h), and is reported as
 * written once every replica in sync has it. Records with one key arrive in the order sent, unless
 * one has to be sent again.
 *
 * It can fail in these ways:
 * - Kafka is away. librdkafka keeps trying, for `timeout` or for ever.
 * - Kafka refuses the record, for want of a right, a topic or room. It is sent again every second,
 *   so it may be written twice, and the role is not ready meanwhile and says why. A record that has
 *   a `failed` callback is handed back to its sender instead.
 * - The client turns fatal, as one can when a broker fails over. It is replaced, and what it held
 *   counts as refused. */
#pragma once

#include "common/kafka/cluster/topic_watch.h"
#include "common/kafka/writing/outgoing.h"

struct writer;
struct pending_record;

/* All of it is borrowed. */
struct writer_options {
    const struct settings *settings;
    struct role *role;         /* NULL in a command */
    struct topic_watch *watch; /* NULL, or told of every topic */
    const char *const *tuning; /* as for kafka_configure() */
    int64_t timeout;           /* 0 for no end; a record that waits here can wait twice this */
    bool is_awaited;           /* callers wait for each record, so batches gather for less long */
    struct callback relieved;  /* NULL, or called when a writer that was full no longer is */
};

struct writer *writer_new(uv_loop_t *loop, const struct writer_options *options, GError **error);

/* What has not been acknowledged fails, or is dropped if it has no `failed`. */
void writer_free(struct writer *writer);

/* A handle that lasts as long as the writer; the same for the same name. Takes `name`. */
struct writer_topic *writer_topic(struct writer *writer, char *name);

/* Copies the bytes. It takes a record even when full. */
void writer_send(struct writer *writer, const struct outgoing *outgoing);

/* The same for one that has been copied already, which it takes. */
void writer_take(struct writer *writer, struct pending_record *record);

/* Whether so much awaits acknowledgement that the caller should take on no more work. */
bool writer_is_full(const struct writer *writer);
