#include "recorder/trouble/verdict.h"

#define AWAIT_HISTORY_MS SECOND_MS

/* These two take the streak as far as `until`. */
static bool is_failing(const struct evidence *evidence, int64_t until)
{
    const struct streak *streak = &evidence->streak;
    if (streak->exhausted_at >= streak->failing_since && until >= streak->exhausted_at)
        return true;
    return streak->failures >= FAILURES_IN_A_ROW &&
           until - streak->failing_since >= evidence->first_wait;
}

static bool has_failed_too_long(const struct evidence *evidence, int64_t until)
{
    int64_t since = MAX(evidence->streak.failing_since, evidence->judged_from);
    return evidence->disable_after && until - since >= evidence->disable_after;
}

/* Results are recorded out of order, so a success may be missing from where history is not yet
 * complete. */
static void judge_failures(const struct evidence *evidence, struct verdict *verdict)
{
    int64_t seen = evidence->streak.failed_at;
    int64_t sure = MIN(seen, evidence->history_as_of);
    bool is_news = !evidence->told_failing_since || verdict->has_recovered;
    verdict->is_failing = is_news && is_failing(evidence, sure);
    if (has_failed_too_long(evidence, sure))
        verdict->disabling = DISABLE_FAILING;
    if (verdict->is_failing != (is_news && is_failing(evidence, seen)) ||
        has_failed_too_long(evidence, sure) != has_failed_too_long(evidence, seen))
        verdict->again_in = AWAIT_HISTORY_MS;
}

struct verdict verdict_of(const struct evidence *evidence)
{
    const struct streak *streak = &evidence->streak;
    struct verdict verdict = {
        .has_recovered =
            evidence->told_failing_since && streak->succeeded_at >= evidence->told_failing_since,
    };
    int64_t quiet_for = evidence->told_exhausted_at + EXHAUSTED_EVERY_MS - evidence->now;
    if (streak->exhausted > 0) {
        verdict.tells_exhausted = quiet_for <= 0;
        verdict.again_in = MAX(quiet_for, 0);
    }
    if (!evidence->enabled)
        return verdict;
    if (streak->failing_since)
        judge_failures(evidence, &verdict);
    if (evidence->disable_on_gone && streak->gone_at > evidence->judged_from)
        verdict.disabling = DISABLE_GONE;
    return verdict;
}
