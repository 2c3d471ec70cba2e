#include "dispatcher/backlog.h"

#include "tests/unit/unit.h"

TEST(a_delivery_counts_until_the_hop_that_ends_its_wait)
{
    g_autofree struct retry_schedule *schedule = retry_schedule_parse("10s,1m,6h", NULL);
    struct backlog *backlog = backlog_new(schedule);
    backlog_add(backlog, 0, 6 * HOUR_MS);
    backlog_add(backlog, 0, 1);
    backlog_add(backlog, 0, 10 * SECOND_MS);
    backlog_add(backlog, 5 * SECOND_MS, 11 * SECOND_MS);

    static const int64_t table[][2] = {{9999, 4},  {10000, 2},           {24999, 2},
                                       {25000, 1}, {6 * HOUR_MS - 1, 1}, {6 * HOUR_MS, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        assert_int_equal(backlog_count(backlog, table[i][0]), table[i][1]);
    backlog_add(backlog, DAY_MS, 1);
    assert_int_equal(backlog_count(backlog, DAY_MS), 1);
    backlog_free(backlog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delivery_counts_until_the_hop_that_ends_its_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
