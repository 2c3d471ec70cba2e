/* The API's Kafka producer. Safe from any thread. */
#pragma once

#include "common/base/span.h"
#include "common/kafka/client.h"

struct courier;

struct parcel {
    const char *topic; /* without the prefix */
    const char *key;   /* may be NULL */
    struct span value;
    rd_kafka_headers_t *headers; /* may be NULL */
    /* Called once, within about ten seconds and on any thread. `problem` is NULL if Kafka has the
     * record; if not, the record may still arrive. */
    void (*done)(void *context, const char *problem);
    void *context;
};

struct courier *courier_new(const struct settings *settings, GError **error);

/* Ends whatever is unacknowledged as failed. */
void courier_free(struct courier *courier);

/* Whether a broker answers; waits a moment for one. */
MUST_CHECK bool courier_check(struct courier *courier, GError **error);

/* Takes the headers and copies the rest. Never waits. */
void courier_send(struct courier *courier, const struct parcel *parcel);
