/* A record that a consumer has read. */
#pragma once

#include "common/base/span.h"
#include "common/kafka/client.h"
#include "common/kafka/reading/partition.h"

struct record {
    struct ticket *ticket; /* with one hold, which is the caller's */
    struct partition *partition;
    int64_t offset;
    int64_t appended_at;
    struct span key;
    struct span value;
    const rd_kafka_message_t *message; /* NULL only in one that the consumer itself rejects */
    rd_kafka_event_t *storage;
};

/* Frees the record's bytes, and leaves its ticket alone. */
void record_clear(struct record *record);
