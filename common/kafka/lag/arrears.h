/* How far behind a reader of one topic is, in records and in time. No I/O.
 *
 * Kafka says which offset was appended at a time, but not when an offset was. So the age of the
 * oldest record is found by asking about one time after another: a reader that keeps up costs one
 * question at most, and one that is a day behind about fifteen. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

/* The records of one partition that a reader has before it. */
struct stretch {
    int64_t first;
    int64_t end;
};

/* What lies between a committed position, negative if there is none, and the partition's end. Like
 * a consumer, it starts at the beginning if the partition does not hold that position. */
struct stretch stretch_from(int64_t position, struct stretch partition);

struct arrears_query {
    const struct stretch *stretches; /* one for each partition */
    int count;
    int64_t due_by; /* a record appended at this instant is just due */
    int64_t grace;  /* a record counts once it has been due this long; above 0 */

    /* Gives each partition's first offset appended at or after `instant`, or a negative number. */
    bool (*find)(void *context, int64_t instant, int64_t *offsets, GError **error);
    void *context;
};

struct arrears {
    int64_t records;
    int64_t age; /* how long the oldest has been due: never over, nor under by 100 ms and 2% */
};

MUST_CHECK bool arrears_measure(const struct arrears_query *query, struct arrears *arrears,
                                GError **error);
