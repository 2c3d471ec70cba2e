#include "dispatcher/backlog/backlog_metrics.h"

#include "common/process/metrics.h"

/* The deferral metrics tell a busy endpoint from a failing one, as their alerts need. */
static const char *const deferral_causes[WAIT_CAUSES] = {
    [WAIT_BUSY] = "busy",     [WAIT_RATE] = "rate",   [WAIT_FAILING] = "failing",
    [WAIT_PAUSED] = "paused", [WAIT_FAULT] = "fault", [WAIT_SHARE] = "busy",
    [WAIT_ORDER] = "order",
};

/* Causes with one label share their series. */
struct backlog_metrics {
    struct metric *deferrals[WAIT_CAUSES];
    struct metric *deferred[WAIT_CAUSES];
    struct metric *size[WAIT_CAUSES];
    struct metric *age[WAIT_CAUSES];
};

struct backlog_metrics *backlog_metrics_new(void)
{
    struct backlog_metrics *metrics = g_new(struct backlog_metrics, 1);
    for (int cause = 0; cause < WAIT_CAUSES; cause++) {
        g_autofree char *deferral = g_strdup_printf("cause=\"%s\"", deferral_causes[cause]);
        g_autofree char *labels = g_strdup_printf("cause=\"%s\"", wait_cause_name(cause));
        metrics->deferrals[cause] = metric_counter(
            "hookfleet_deferrals_total",
            "Deliveries that were parked in the backlog without an attempt.", deferral);
        metrics->deferred[cause] =
            metric_gauge("hookfleet_deferred_deliveries",
                         "The backlog of this process's webhooks, by how they behave.", deferral);
        metrics->size[cause] =
            metric_gauge("hookfleet_backlog_deliveries",
                         "The backlog of this process's webhooks, by what it waits for.", labels);
        metrics->age[cause] = metric_gauge("hookfleet_backlog_oldest_seconds",
                                           "How long the oldest of those has waited.", labels);
    }
    return metrics;
}

void backlog_metrics_free(struct backlog_metrics *metrics)
{
    g_free(metrics);
}

void backlog_metrics_note_parking(struct backlog_metrics *metrics, enum wait_cause cause)
{
    metric_add(metrics->deferrals[cause], 1);
}

void backlog_metrics_show(struct backlog_metrics *metrics, const struct backlog_tally *tally,
                          int64_t now)
{
    for (int cause = 0; cause < WAIT_CAUSES; cause++) {
        int64_t deferred = 0;
        int64_t size = 0;
        int64_t age = 0;
        for (int other = 0; other < WAIT_CAUSES; other++) {
            if (metrics->deferred[other] == metrics->deferred[cause])
                deferred += tally->count[other];
            if (metrics->size[other] == metrics->size[cause] && tally->count[other] > 0) {
                size += tally->count[other];
                age = MAX(age, now - tally->oldest_at[other]);
            }
        }
        metric_set(metrics->deferred[cause], (double)deferred);
        metric_set(metrics->size[cause], (double)size);
        metric_set(metrics->age[cause], (double)age / SECOND_MS);
    }
}
