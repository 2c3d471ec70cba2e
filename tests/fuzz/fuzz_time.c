#include "common/rules/retry.h"
#include "tests/fuzz/fuzz.h"

FUZZ
{
    GError *error = NULL;
    int64_t value = 0;
    if (explained(time_parse(text, &value, &error), &error)) {
        int64_t again = 0;
        g_assert_true(time_parse(time_format(value).text, &again, NULL));
        g_assert_cmpint(again, ==, value);
    }
    if (explained(duration_parse(text, &value, &error), &error))
        g_assert_true(value >= 1 && value <= 3650 * DAY_MS);

    g_autofree struct retry_schedule *schedule = retry_schedule_parse(text, &error);
    if (!explained(schedule != NULL, &error))
        return;
    for (size_t i = 1; i < schedule->hop_count; i++)
        g_assert_cmpint(schedule->hops[i - 1].delay, <, schedule->hops[i].delay);
}
