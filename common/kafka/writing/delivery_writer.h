/* Sends a delivery on its way: to the deliveries topic if it is due, else on its next hop through
 * the retry topics. For the loop's thread only. */
#pragma once

#include "common/kafka/writing/writer.h"
#include "common/rules/delivery.h"
#include "common/rules/retry.h"

struct delivery_writer {
    struct writer *writer;
    const struct retry_schedule *schedule;
    struct writer_topic *deliveries;
    struct writer_topic *hops[RETRY_MAX_WAITS];
};

/* It lasts as long as the writer. */
void delivery_writer_init(struct delivery_writer *delivery_writer, struct writer *writer,
                          const struct settings *settings);

void delivery_writer_send(const struct delivery_writer *delivery_writer, const delivery_t *delivery,
                          int64_t now, struct callback written);

/* The same, tried only once: `failed` is as in writer.h. */
void delivery_writer_try(const struct delivery_writer *delivery_writer, const delivery_t *delivery,
                         int64_t now, struct callback written,
                         void (*failed)(void *context, const char *why));
