/* Reads back the ways in which a program spells a value again: escapes, base64 and hex. Each byte
 * of a reading remembers the stretch of the first text that it came from. No I/O. */
#pragma once

#include "common/base/span.h"

#include <stdint.h>

#define READING_MAX_BYTES 1536

struct reading {
    size_t size;
    char bytes[READING_MAX_BYTES];
    uint16_t from[READING_MAX_BYTES];
    uint16_t to[READING_MAX_BYTES]; /* just past the stretch */
};

/* The text as it stands, as far as it fits. */
void reading_of_text(struct reading *reading, struct span text);

/* Undoes backslash escapes, percent-encoding and HTML entities, however they are nested, and drops
 * line breaks and NULs. Returns `room`, which it has filled, or `source` if nothing was to undo. */
const struct reading *reading_unescape(const struct reading *source, struct reading *room);

/* Decodes each run of base64, in either alphabet, or of hex, that holds `shortest` bytes or more.
 * Where a value starts within a run is not known, so `visit` gets a reading for each alignment. */
void reading_decode_runs(const struct reading *source, size_t shortest,
                         void (*visit)(void *context, const struct reading *decoded),
                         void *context);
