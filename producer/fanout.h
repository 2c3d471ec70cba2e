/* Turns a routed event into deliveries, in the order that keeps history true: its body is written
 * to the results topic; then a delivery for each webhook; then, for each delivery that Kafka has,
 * its PENDING result. Events overlap, and a large fan-out goes a writer's fill at a time. */
#pragma once

#include "common/kafka/stage.h"
#include "common/rules/catalog.h"
#include "common/rules/event.h"

struct fanout;

struct fanout *fanout_new(struct stage *stage, const struct settings *settings);
void fanout_free(struct fanout *fanout);

/* Takes the record's ticket, and copies the rest. Gives the event an id if it has none. */
void fanout_add(struct fanout *fanout, const struct record *record, struct event *event,
                const GPtrArray *webhooks);

/* Sends what can be sent. Call it after adding, and when the consumer's `readable` is called. */
void fanout_advance(struct fanout *fanout);

bool fanout_is_full(const struct fanout *fanout);
