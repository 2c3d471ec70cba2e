#include "dispatcher/backlog/deferred_count.h"

#include "tests/unit/unit.h"

TEST(a_delivery_counts_until_the_hop_that_ends_its_wait)
{
    g_autofree struct retry_schedule *schedule = retry_schedule_parse("10s,1m,6h", NULL);
    struct deferred_count *deferred = deferred_count_new(schedule);
    deferred_count_add(deferred, 0, 6 * HOUR_MS);
    deferred_count_add(deferred, 0, 1);
    deferred_count_add(deferred, 0, 10 * SECOND_MS);
    deferred_count_add(deferred, 5 * SECOND_MS, 11 * SECOND_MS);

    static const int64_t table[][2] = {{9999, 4},  {10000, 2},           {24999, 2},
                                       {25000, 1}, {6 * HOUR_MS - 1, 1}, {6 * HOUR_MS, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        assert_int_equal(deferred_count_at(deferred, table[i][0]), table[i][1]);
    deferred_count_add(deferred, DAY_MS, 1);
    assert_int_equal(deferred_count_at(deferred, DAY_MS), 1);
    deferred_count_free(deferred);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delivery_counts_until_the_hop_that_ends_its_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
