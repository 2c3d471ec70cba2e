/* Turns what librdkafka has fetched into records with tickets, and notices when reading arrives
 * somewhere other than where it left off. An inner part of consumer.h. */
#pragma once

#include "common/kafka/reading/assignment.h"

struct reader;

struct reader_options {
    struct bell *readable;
    void (*on_error)(void *context, rd_kafka_event_t *event); /* those that it cannot act on */
    void *context;
};

/* Borrows its arguments, and copies `options`. */
struct reader *reader_new(const struct member *member, struct assignment *assignment,
                          const struct reader_options *options);
void reader_free(struct reader *reader);

/* As consumer_next(). */
bool reader_next(struct reader *reader, struct record *record);
