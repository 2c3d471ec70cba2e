/* Sends a delivery on its way: to the deliveries topic if it is due, else on its next hop through
 * the retry topics. For the loop's thread only. */
#pragma once

#include "common/kafka/writer.h"
#include "common/rules/delivery.h"
#include "common/rules/retry.h"

struct outlet {
    struct writer *writer;
    const struct retry_schedule *schedule;
    struct writer_topic *deliveries;
    struct writer_topic *hops[RETRY_MAX_WAITS];
};

/* It lasts as long as the writer. */
void outlet_init(struct outlet *outlet, struct writer *writer, const struct settings *settings);

void outlet_send(const struct outlet *outlet, const delivery_t *delivery, int64_t now,
                 struct callback written);

/* The same, tried only once: `failed` is as in writer.h. */
void outlet_try(const struct outlet *outlet, const delivery_t *delivery, int64_t now,
                struct callback written, void (*failed)(void *context, const char *why));
