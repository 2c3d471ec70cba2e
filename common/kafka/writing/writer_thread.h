/* A writer (writer.h) on a thread of its own, for callers that have no event loop: the API's
 * workers, and commands. Safe from any thread. Each thread's records keep their order, and none is
 * sent again once it has failed. */
#pragma once

#include "common/kafka/writing/writer.h"

typedef struct writer_thread writer_thread_t;

struct submission {
    const char *topic;
    struct span key;
    struct span value;
    rd_kafka_headers_t *headers; /* NULL, or taken */
    bool awaits_others;          /* it need not go before writer_thread_wake() */

    /* Called once, on any thread. `problem` is NULL if Kafka has the record; if not, the record may
     * still arrive. */
    void (*done)(void *context, const char *problem);
    void *context;
};

struct writer_thread *writer_thread_start(const struct writer_options *options, GError **error);

/* Ends whatever is unacknowledged as failed. Nothing may be sent from here on. */
void writer_thread_stop(struct writer_thread *thread);

/* Copies the bytes, and never waits: with 64 MB unanswered, the record fails at once. */
void writer_thread_send(struct writer_thread *thread, const struct submission *submission);

/* Sends together what has been left to await others. */
void writer_thread_wake(struct writer_thread *thread);

/* Waits until no more than `bytes` are unanswered. With 0, every `done` has returned. */
void writer_thread_drain(struct writer_thread *thread, size_t bytes);
