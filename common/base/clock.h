/* Time. Instants are Unix milliseconds and durations are milliseconds, unless a name says
 * otherwise. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

int64_t clock_now(void);

/* Milliseconds on a clock that never steps, for timeouts. */
int64_t clock_steady(void);

/* RFC 3339 in UTC, with milliseconds. */
struct time_text {
    char text[32];
};
struct time_text time_format(int64_t instant);

/* Reads RFC 3339. A time without an offset is ambiguous, and refused. */
MUST_CHECK bool time_parse(const char *text, int64_t *instant, GError **error);

/* Reads a whole number and a unit (ms, s, m, h or d), from 1ms to ten years. */
MUST_CHECK bool duration_parse(const char *text, int64_t *duration, GError **error);
