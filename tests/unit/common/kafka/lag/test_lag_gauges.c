#include "common/kafka/lag/lag_gauges.h"

#include "common/process/metrics.h"
#include "tests/unit/unit.h"

#define NOW (1000 * SECOND_MS)

static bool shows(const char *text)
{
    g_autofree char *metrics = metrics_render();
    return strstr(metrics, text) != NULL;
}

static struct lag_report *report_with(const char *retry_topic)
{
    struct lag_report *report = g_new0(struct lag_report, 1);
    for (int group = 0; group < LAG_GROUPS; group++)
        report->groups[group] = (struct group_lag){.name = g_strdup_printf("p.%d", group),
                                                   .unread = {group + 10, group * SECOND_MS},
                                                   .unfinished_age = 7500};
    struct retry_lag retry = {.topic = g_strdup(retry_topic), .waiting = 42};
    report->retries = g_array_new(FALSE, FALSE, sizeof retry);
    g_array_append_val(report->retries, retry);
    return report;
}

TEST(figures_outlast_a_short_failure_but_not_a_long_one)
{
    struct lag_gauges *gauges = lag_gauges_new();
    g_autoptr(lag_report) report = report_with("p.retry.1m");
    lag_gauges_show(gauges, report, NOW);
    lag_gauges_show(gauges, NULL, NOW + LAG_STALE_MS - 1);
    assert_true(shows("hookfleet_unread_records{group=\"p.1\"} 11\n"));
    assert_true(shows("hookfleet_unread_seconds{group=\"p.1\"} 1\n"));
    assert_true(shows("hookfleet_scheduler_overdue_seconds{group=\"p.2\"} 2\n"));
    assert_true(shows("hookfleet_history_delay_seconds{group=\"p.3\"} 7.5\n"));

    lag_gauges_show(gauges, NULL, NOW + LAG_STALE_MS);
    assert_false(shows("p.1"));
    assert_false(shows("hookfleet_retry_waiting_records"));
    assert_true(shows("hookfleet_lag_measured_timestamp_seconds 1000\n"));
    assert_true(shows("hookfleet_lag_measurement_failures_total 2\n"));

    lag_gauges_show(gauges, report, NOW + HOUR_MS);
    assert_true(shows("hookfleet_unread_records{group=\"p.1\"} 11\n"));
    assert_true(shows("hookfleet_lag_measured_timestamp_seconds 4600\n"));
    lag_gauges_free(gauges);
}

TEST(a_deleted_topic_goes_at_once)
{
    struct lag_gauges *gauges = lag_gauges_new();
    g_autoptr(lag_report) before = report_with("p.retry.1h");
    g_autoptr(lag_report) after = report_with("p.retry.2h");
    lag_gauges_show(gauges, before, NOW);
    assert_true(shows("{topic=\"p.retry.1h\"} 42\n"));
    lag_gauges_show(gauges, after, NOW);
    assert_false(shows("p.retry.1h"));
    assert_true(shows("# TYPE hookfleet_retry_waiting_records gauge\n"));
    assert_true(shows("{topic=\"p.retry.2h\"} 42\n"));
    lag_gauges_free(gauges);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_outlast_a_short_failure_but_not_a_long_one),
        cmocka_unit_test(a_deleted_topic_goes_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
