/* Which records of one partition have been dealt with: all below an offset, and runs above it.
 * Kafka keeps it as a committed offset and that commit's metadata. No I/O. */
#pragma once

#include "common/base/span.h"

#include <stdint.h>

struct bookmark {
    int64_t next; /* the first that has not been dealt with */
    GArray *runs;
    bool has_gap;
    bool in_run;
};

/* `metadata` may be absent. What cannot be read in it counts as not dealt with. */
void bookmark_init(struct bookmark *bookmark, int64_t next, struct span metadata);
void bookmark_clear(struct bookmark *bookmark);

bool bookmark_has(const struct bookmark *bookmark, int64_t offset);

/* Builds a bookmark that started without metadata: call it for every record, in order. */
void bookmark_note(struct bookmark *bookmark, int64_t offset, bool dealt_with);

/* Sets `whole` to false if the last runs had to be left out. The caller frees the text. */
char *bookmark_metadata(const struct bookmark *bookmark, bool *whole);
