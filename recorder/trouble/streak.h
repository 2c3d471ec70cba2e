/* How one webhook's attempts have gone. A time is when an attempt started; 0 is never. No I/O. */
#pragma once

#include "recorder/batch.h"

struct streak {
    struct uuid webhook;
    int64_t succeeded_at;

    int64_t failing_since; /* these three are of the failures since that success */
    int64_t failed_at;
    int64_t failures;

    int64_t gone_at; /* of a 410 that has not been judged */
    int64_t exhausted_at;
    int64_t exhausted_since; /* these two are of the deliveries that no notice has counted */
    int64_t exhausted;

    int http_status; /* these three are of the last failure, and borrowed */
    const char *error;
    const char *error_detail;
};

/* The streaks that a batch's results show, by webhook. Notices count for nothing, so that one which
 * fails causes no other. The caller frees the list, which borrows from `results`. */
GArray *streaks_of(const GPtrArray *results);
