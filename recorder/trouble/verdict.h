/* What follows from a webhook's streak: which notices, and whether it is disabled
 * (docs/notices.md). No I/O. */
#pragma once

#include "common/base/clock.h"
#include "recorder/trouble/streak.h"

#define FAILURES_IN_A_ROW 5
#define EXHAUSTED_EVERY_MS (10 * MINUTE_MS)

struct evidence {
    struct streak streak;
    int64_t told_failing_since; /* 0 unless the last word was that it is failing */
    int64_t told_exhausted_at;

    bool enabled;
    int64_t judged_from;
    int64_t disable_after; /* 0 means never */
    bool disable_on_gone;

    int64_t first_wait; /* of the standard schedule: what is over sooner is a blip */
    int64_t history_as_of;
    int64_t now;
};

enum disabling {
    DISABLE_NOT,
    DISABLE_FAILING,
    DISABLE_GONE,
};

struct verdict {
    bool has_recovered;
    bool is_failing;
    bool tells_exhausted;
    enum disabling disabling;
    int64_t again_in; /* when to judge again even without news; 0 means never */
};

struct verdict verdict_of(const struct evidence *evidence);
