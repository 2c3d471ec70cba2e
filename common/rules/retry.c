#include "common/rules/retry.h"

#include "common/rules/names.h"

#include <stdlib.h>

#define BRIEF_WAITS 2
#define PERSISTENT_WAIT_MS (6 * HOUR_MS)
#define PERSISTENT_TOTAL_MS (3 * DAY_MS)

static int hop_compare(const void *left, const void *right)
{
    int64_t a = ((const struct retry_hop *)left)->delay;
    int64_t b = ((const struct retry_hop *)right)->delay;
    return (a > b) - (a < b);
}

static bool schedule_add(struct retry_schedule *schedule, const char *name, GError **error)
{
    struct retry_hop hop = {0};
    if (!duration_parse(name, &hop.delay, error))
        return false;
    /* A record must leave its topic well before the topic's 7 days of retention remove it. */
    if (hop.delay > 3 * DAY_MS || g_str_has_suffix(name, "d") ||
        g_strlcpy(hop.name, name, sizeof hop.name) >= sizeof hop.name)
        return error_set(error, ERROR_INVALID, "\"%s\": use ms, s, m or h, up to 72h", name);
    if (schedule->wait_count == RETRY_MAX_WAITS)
        return error_set(error, ERROR_INVALID, "there can be %d delays at most", RETRY_MAX_WAITS);

    schedule->waits[schedule->wait_count++] = hop.delay;
    if (!bsearch(&hop, schedule->hops, schedule->hop_count, sizeof hop, hop_compare)) {
        schedule->hops[schedule->hop_count++] = hop;
        qsort(schedule->hops, schedule->hop_count, sizeof hop, hop_compare);
    }
    return true;
}

struct retry_schedule *retry_schedule_parse(const char *text, GError **error)
{
    struct retry_schedule schedule = {0};
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++) {
        if (!schedule_add(&schedule, g_strstrip(*name), error))
            return NULL;
    }
    if (schedule.wait_count == 0) {
        error_report(error, ERROR_INVALID, "there must be at least one delay");
        return NULL;
    }
    return g_memdup2(&schedule, sizeof schedule);
}

int64_t retry_slack(const struct retry_schedule *schedule)
{
    return MIN(schedule->hops[0].delay / 4, SECOND_MS / 2);
}

size_t retry_next_hop(const struct retry_schedule *schedule, int64_t remaining)
{
    size_t hop = schedule->hop_count - 1;
    while (hop > 0 && schedule->hops[hop].delay > remaining + retry_slack(schedule))
        hop--;
    return hop;
}

int64_t retry_hop_end(const struct retry_schedule *schedule, int64_t appended_at, int64_t delay,
                      int64_t due_at)
{
    int64_t end = appended_at + delay;
    if (due_at > end && due_at - end <= retry_slack(schedule))
        end = due_at;
    return end + 1; /* both times were rounded down */
}

static bool is_retried(enum retry_policy policy, int http_status)
{
    if (policy == RETRY_PERSISTENT || http_status == 0 || http_status >= 500)
        return true;
    /* Firewalls answer bursts with 403, and ingresses answer 404 during a deploy. */
    return policy != RETRY_BRIEF &&
           (http_status == 403 || http_status == 404 || http_status == 408 || http_status == 425 ||
            http_status == 429);
}

static int64_t round_up(const struct retry_schedule *schedule, int64_t wait)
{
    int64_t step = schedule->hops[0].delay;
    return MAX(1, (wait + step - 1) / step) * step;
}

/* The same as wait_after(), once the schedule's waits are spent. */
static int64_t persistent_wait_after(const struct retry_schedule *schedule, unsigned number)
{
    int64_t wait = round_up(schedule, PERSISTENT_WAIT_MS);
    int64_t total = (int64_t)(number - schedule->wait_count) * wait;
    for (size_t i = 0; i < schedule->wait_count; i++)
        total += schedule->waits[i];
    return total <= PERSISTENT_TOTAL_MS ? wait : 0;
}

/* The wait after attempt `number`, or 0 if that was the last. */
static int64_t wait_after(const struct retry_schedule *schedule, const struct retry_rules *rules,
                          unsigned number)
{
    if (rules->has_own_waits)
        return number <= rules->wait_count ? round_up(schedule, rules->waits[number - 1]) : 0;
    if (rules->policy == RETRY_BRIEF && number > BRIEF_WAITS)
        return 0;
    if (number <= schedule->wait_count)
        return schedule->waits[number - 1];
    return rules->policy == RETRY_PERSISTENT ? persistent_wait_after(schedule, number) : 0;
}

struct retry_decision retry_decide(const struct retry_schedule *schedule,
                                   const struct retry_rules *rules,
                                   const struct retry_outcome *outcome)
{
    if (outcome->http_status >= 200 && outcome->http_status < 300)
        return (struct retry_decision){STATUS(DELIVERED), REASON(NONE), 0};
    if (outcome->error == ATTEMPT_ERROR(BLOCKED))
        return (struct retry_decision){STATUS(FAILED), REASON(BLOCKED), 0};
    if (!is_retried(rules->policy, outcome->http_status))
        return (struct retry_decision){STATUS(FAILED), REASON(REFUSED), 0};

    int64_t wait = wait_after(schedule, rules, outcome->number);
    if (wait == 0)
        return (struct retry_decision){STATUS(FAILED), REASON(EXHAUSTED), 0};
    int64_t asked = MIN(outcome->retry_after, schedule->hops[schedule->hop_count - 1].delay);
    if (rules->honor_retry_after && asked > wait)
        wait = round_up(schedule, asked);
    return (struct retry_decision){STATUS(PENDING), REASON(NONE), wait};
}
