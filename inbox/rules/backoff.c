#include "inbox/rules/backoff.h"

#define FAILURES_TO_HOLD_BACK 3
#define LEAST_WAIT_MS 250
#define LONGEST_WAIT_MS (5 * SECOND_MS)

/* Half of what has passed, so that waits grow without a count to keep. */
static int64_t wait_after(int64_t passed)
{
    return CLAMP(passed / 2, LEAST_WAIT_MS, LONGEST_WAIT_MS);
}

int64_t backoff_admit(struct backoff *backoff, int64_t now)
{
    if (backoff->failures < FAILURES_TO_HOLD_BACK)
        return 0;
    if (now < backoff->next_probe)
        return backoff->next_probe - now;
    backoff->next_probe = now + wait_after(now - backoff->since);
    return 0;
}

bool backoff_note_unavailable(struct backoff *backoff, unsigned item, int64_t now)
{
    unsigned before = backoff->failures;
    if (backoff->failures == 0)
        backoff->since = now;
    if (backoff->failures == 0 || item != backoff->last_item)
        backoff->failures = MIN(backoff->failures + 1, FAILURES_TO_HOLD_BACK);
    backoff->last_item = item;
    backoff->next_probe = now + wait_after(now - backoff->since);
    return backoff->failures == FAILURES_TO_HOLD_BACK && before < FAILURES_TO_HOLD_BACK;
}

bool backoff_end(struct backoff *backoff)
{
    bool held_back = backoff->failures >= FAILURES_TO_HOLD_BACK;
    *backoff = (struct backoff){0};
    return held_back;
}

int64_t backoff_length(const struct backoff *backoff, int64_t now)
{
    return backoff->failures ? now - backoff->since : 0;
}

int64_t backoff_item_wait(int64_t age)
{
    return age < BACKOFF_PATIENCE_MS ? wait_after(age) : 0;
}
