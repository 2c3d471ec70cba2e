/* Reads one source in a group of its own, and hands each record on as an event, passes it over, or
 * sends it to the dead topic. For the loop's thread only.
 *
 * It stops reading while either writer is full, and while the record in hand waits for its schema:
 * a later one must not overtake that. */
#pragma once

#include "bridge/event_writer.h"

struct source_reader;

/* Borrows its arguments. Its consumer belongs to the stage. */
struct source_reader *source_reader_new(struct stage *stage, struct event_writer *writer,
                                        const struct bridge_source *source, GError **error);

/* Call it when the consumer has stopped, and before the stage is closed. */
void source_reader_stop(struct source_reader *reader);

/* Call it after the stage is closed. */
void source_reader_free(struct source_reader *reader);

/* Whether it knows where to start, so that no record that is written from now on is missed. */
bool source_reader_has_started(const struct source_reader *reader);

/* Reads a few records on the loop's next turn, even if another source has filled the event writer
 * again by then. */
void source_reader_grant_turn(struct source_reader *reader);
