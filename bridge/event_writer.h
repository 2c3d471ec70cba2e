/* Writes the bridge's events to the events topic, in the order of rules/write_order.h, and releases
 * each record's ticket when Kafka has its event. For the loop's thread only.
 *
 * If Kafka refuses an event, the client gives up and is replaced. The role is not ready, and every
 * second all that is unwritten is sent again. Records of a partition that is leaving meanwhile are
 * left to its next owner. */
#pragma once

#include "bridge/rules/mapping.h"
#include "common/kafka/stage.h"

struct event_writer;

/* `relieved` is called when a writer that was full no longer is. */
struct event_writer *event_writer_new(struct stage *stage, struct callback relieved,
                                      GError **error);

/* Every partition must be leaving. */
void event_writer_free(struct event_writer *writer);

/* Copies the event, and takes the record's ticket. */
void event_writer_send(struct event_writer *writer, const struct record *record,
                       const struct mapped_event *mapped);

bool event_writer_is_full(const struct event_writer *writer);
