#include "dispatcher/backlog/backlog_metrics.h"

#include "common/process/metrics.h"
#include "dispatcher/backlog/deferred_count.h"

static const char *const cause_names[WAIT_CAUSES] = {"busy", "rate", "failing", "paused", "fault"};

struct backlog_metrics {
    struct metric *deferrals[WAIT_CAUSES];
    struct metric *deferred[WAIT_CAUSES];
    struct deferred_count *counts[WAIT_CAUSES];
    struct alarm *recount;
};

static void recount(void *context)
{
    struct backlog_metrics *metrics = context;
    for (size_t cause = 0; cause < WAIT_CAUSES; cause++) {
        int64_t count = deferred_count_at(metrics->counts[cause], clock_now());
        metric_set(metrics->deferred[cause], (double)count);
        if (count > 0)
            alarm_within(metrics->recount, SECOND_MS);
    }
}

struct backlog_metrics *backlog_metrics_new(uv_loop_t *loop, const struct retry_schedule *schedule)
{
    struct backlog_metrics *metrics = g_new(struct backlog_metrics, 1);
    metrics->recount = alarm_new(loop, (struct callback){recount, metrics});
    for (size_t cause = 0; cause < WAIT_CAUSES; cause++) {
        g_autofree char *labels = g_strdup_printf("cause=\"%s\"", cause_names[cause]);
        metrics->deferrals[cause] = metric_counter(
            "hookfleet_deferrals_total",
            "Times that a delivery was sent to wait in a retry topic without an attempt.", labels);
        metrics->deferred[cause] = metric_gauge(
            "hookfleet_deferred_deliveries",
            "Deliveries that this process deferred, and are not due back yet.", labels);
        metrics->counts[cause] = deferred_count_new(schedule);
    }
    return metrics;
}

void backlog_metrics_free(struct backlog_metrics *metrics)
{
    for (size_t cause = 0; cause < WAIT_CAUSES; cause++)
        deferred_count_free(metrics->counts[cause]);
    g_free(metrics);
}

void backlog_metrics_note_deferral(struct backlog_metrics *metrics, enum wait_cause cause,
                                   int64_t wait, int64_t now)
{
    metric_add(metrics->deferrals[cause], 1);
    deferred_count_add(metrics->counts[cause], now, wait);
    alarm_within(metrics->recount, SECOND_MS);
}
