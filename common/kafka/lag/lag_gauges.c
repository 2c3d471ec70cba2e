#include "common/kafka/lag/lag_gauges.h"

#include "common/process/metrics.h"

struct lag_gauges {
    struct metric *timestamp;
    struct metric *failures;
    int64_t measured_at;
    GHashTable *shown; /* the set of gauges that the last report set */
};

struct lag_gauges *lag_gauges_new(void)
{
    struct lag_gauges *gauges = g_new(struct lag_gauges, 1);
    *gauges = (struct lag_gauges){
        .timestamp = metric_gauge("hookfleet_lag_measured_timestamp_seconds",
                                  "When this process last measured lag; 0 if it never has.", NULL),
        .failures = metric_counter("hookfleet_lag_measurement_failures_total",
                                   "Times that lag could not be measured.", NULL),
        .shown = g_hash_table_new(NULL, NULL),
    };
    return gauges;
}

void lag_gauges_free(struct lag_gauges *gauges)
{
    g_hash_table_unref(gauges->shown);
    g_free(gauges);
}

static void show(struct lag_gauges *gauges, const char *name, const char *help, const char *labels,
                 double value)
{
    struct metric *gauge = metric_gauge(name, help, labels);
    metric_set(gauge, value);
    g_hash_table_add(gauges->shown, gauge);
}

static double seconds(int64_t duration)
{
    return (double)duration / SECOND_MS;
}

static void show_group(struct lag_gauges *gauges, enum lag_group group, const struct group_lag *lag)
{
    g_autofree char *labels = g_strdup_printf("group=\"%s\"", lag->name);
    show(gauges, "hookfleet_unread_records", "Records that are due and not yet read.", labels,
         (double)lag->unread.records);
    show(gauges, "hookfleet_unread_seconds", "How long the oldest unread record has been due.",
         labels, seconds(lag->unread.age));
    show(gauges, "hookfleet_unfinished_seconds",
         "How long the oldest unfinished record has been due.", labels,
         seconds(lag->unfinished_age));
    show(gauges, "hookfleet_transaction_blocked_records",
         "Unread records that an open transaction keeps from their consumer.", labels,
         (double)lag->blocked.records);
    show(gauges, "hookfleet_transaction_blocked_seconds",
         "How long the oldest such transaction has been open.", labels, seconds(lag->blocked.age));
    if (group == LAG_SCHEDULER)
        show(gauges, "hookfleet_scheduler_overdue_seconds",
             "How long ago the most overdue record should have left its retry topic.", labels,
             seconds(lag->unread.age));
    if (group == LAG_RECORDER)
        show(gauges, "hookfleet_history_delay_seconds",
             "Age of the oldest result that is not in history yet.", labels,
             seconds(lag->unfinished_age));
}

static void show_report(struct lag_gauges *gauges, const struct lag_report *report)
{
    for (int group = 0; group < LAG_GROUPS; group++)
        show_group(gauges, group, &report->groups[group]);
    for (guint i = 0; i < report->retries->len; i++) {
        const struct retry_lag *lag = &g_array_index(report->retries, struct retry_lag, i);
        g_autofree char *labels = g_strdup_printf("topic=\"%s\"", lag->topic);
        show(gauges, "hookfleet_retry_waiting_records", "Retries that wait in a retry topic.",
             labels, (double)lag->waiting);
    }
}

void lag_gauges_show(struct lag_gauges *gauges, const struct lag_report *report, int64_t now)
{
    if (!report) {
        metric_add(gauges->failures, 1);
        if (now - gauges->measured_at < LAG_STALE_MS)
            return;
    }
    g_autoptr(GHashTable) before = gauges->shown;
    gauges->shown = g_hash_table_new(NULL, NULL);
    if (report) {
        show_report(gauges, report);
        gauges->measured_at = now;
        metric_set(gauges->timestamp, seconds(now));
    }
    GHashTableIter each;
    gpointer gauge = NULL;
    g_hash_table_iter_init(&each, before);
    while (g_hash_table_iter_next(&each, &gauge, NULL)) {
        if (!g_hash_table_contains(gauges->shown, gauge))
            metric_withdraw(gauge);
    }
}
