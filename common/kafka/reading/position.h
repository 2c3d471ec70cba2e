/* A place in a partition that can be checked against the partition it was taken from. No I/O.
 *
 * An offset alone cannot: a topic that is made anew, or put back from a backup, gives the same
 * offsets to other records, and older librdkafka knows no topic ids. So a position carries a
 * landmark, a fact about the partition that stays true whatever is appended or expires: no record
 * below this offset is newer than this time. Other records at those offsets were appended later, so
 * they break it, and the first that does is where to read again. */
#pragma once

#include "common/base/span.h"

#include <stdint.h>

#define OFFSET_NONE INT64_C(-1)

/* All zeros says nothing, and holds for any partition. */
struct landmark {
    int64_t offset;
    int64_t time;
};

/* To store one, keep its three numbers. */
struct position {
    int64_t offset; /* the next to be read */
    struct landmark landmark;
};

/* What a partition holds now, as Kafka answers for one landmark. */
struct sighting {
    int64_t first_newer; /* the first offset newer than the landmark's time; negative if none */
    int64_t end;
};

/* The offset from which the partition no longer holds what was read from it, or OFFSET_NONE if it
 * holds all of it. Take the position before asking Kafka. */
int64_t position_diverges_at(struct position read_to, struct sighting sighting);

bool landmark_is_broken_by(struct landmark landmark, int64_t offset, int64_t time);

/* The same fact, about the records below `offset` only. */
struct landmark landmark_below(struct landmark landmark, int64_t offset);

#define LANDMARK_MAX_TEXT 40

/* A commit's metadata with the landmark added at its end; the caller frees it. The stored form is
 * ",OFFSET.TIME" with the digits 0 to 9 written as ! to *. None of that is base64, so a reader of
 * checkpoints passes over it, in every release. */
char *landmark_append(const char *metadata, struct landmark landmark);

/* The landmark at the end of a commit's metadata, if there is one. */
struct landmark landmark_find(struct span metadata);
