/* Counts one source's refusals by cause, and logs each cause sparingly. Safe from any thread. */
#pragma once

#include "common/process/metrics.h"
#include "inbox/rules/refusal.h"

struct refusals {
    const char *source;
    struct metric *counts[REFUSAL_COUNT];
    struct metric *signature_failures[REFUSAL_COUNT]; /* NULL but for a 401 */
    _Atomic int64_t quiet_until[REFUSAL_COUNT];
};

/* Borrows the name, which is "" for requests that name no source. */
void refusals_init(struct refusals *refusals, const char *source);

void refusals_note(struct refusals *refusals, enum refusal refusal, const char *words);
