/* Finds where each event starts and ends in a stream of JSON objects, laid out in any way and
 * optionally in arrays. It leaves their bytes alone, and their validity to event_parse(). */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <stdint.h>
#include <stdio.h>

typedef struct event_reader event_reader_t;

/* `input` stays the caller's. */
struct event_reader *event_reader_new(FILE *input);
void event_reader_free(struct event_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event_reader_t, event_reader_free)

/* Gives the next object, valid until the next call, or an absent span at the end. It returns as
 * soon as the object has closed, so it can follow a pipe. An error starts with its line. */
MUST_CHECK bool event_reader_next(struct event_reader *reader, struct span *object, GError **error);

/* Has messages call each object by this word, which takes "an", and not an event. */
void event_reader_set_noun(struct event_reader *reader, const char *noun);

/* The line on which the last object starts. */
size_t event_reader_line(const struct event_reader *reader);

/* Starts an error's message with the line or lines of the last object. */
void event_reader_locate(const struct event_reader *reader, GError **error);
