#include "inbox/work/outcome.h"

#include "common/base/log.h"

struct outcome outcome_of(const GError *failure, const struct retries *retries, int64_t attempt,
                          int64_t excuse)
{
    if (!failure)
        return (struct outcome){0};
    return (struct outcome){g_utf8_make_valid(failure->message, -1),
                            excuse ? excuse : retries_wait(retries, attempt), excuse != 0};
}

void outcome_clear(struct outcome *outcome)
{
    g_free(outcome->failure);
}

struct db_param outcome_wait_param(const struct outcome *outcome)
{
    return outcome->wait ? db_int(outcome->wait) : db_null();
}

void outcome_report(const struct outcome *outcome, struct live_source *live, enum source_task task,
                    const char *id)
{
    const struct queue_metrics *metrics = task == TASK_EVENTS ? &live->events : &live->follow_ups;
    const char *option = task == TASK_EVENTS ? "" : " --follow-ups";
    const char *source = live->source->name;
    metric_add(outcome->failure ? metrics->failed : metrics->processed, 1);
    /* The reason stays in the row: it can quote what a handler was sent. */
    if (outcome->wait) {
        log_warn_sparingly("%s: %s failed and will be retried; `hookfleet inbox list%s` says why",
                           source, id, option);
        worker_pool_wake(live->pools[task], outcome->wait + 1);
    } else if (outcome->failure) {
        log_error("%s: %s is dead; `hookfleet inbox list%s` says why", source, id, option);
    }
}
