#include "scheduler/trickle.h"
#include "tests/unit/unit.h"

#define HOP_END ((int64_t)1800000000000)

/* How long after the end of their hop the last of `count` deliveries leaves. */
static int64_t time_to_pass(int count, size_t bytes, int64_t delay, int held_partitions)
{
    struct trickle trickle = {0};
    int64_t now = HOP_END;
    for (int i = 0; i < count; i++) {
        int64_t turn = trickle_turn(&trickle, HOP_END, delay);
        assert_true(turn >= HOP_END);
        now = MAX(now, turn);
        trickle_note(&trickle, bytes, held_partitions, now);
    }
    return now - HOP_END;
}

TEST(a_few_deliveries_leave_at_once)
{
    assert_int_equal(time_to_pass(50, 1000, MINUTE_MS, 0), 0);
}

TEST(a_lump_leaves_at_ten_a_millisecond_over_all_partitions)
{
    assert_in_range(time_to_pass(50000, 1000, MINUTE_MS, 1), 4970, 5000);
    assert_in_range(time_to_pass(5000, 1000, MINUTE_MS, 10), 4970, 5000);
    assert_in_range(time_to_pass(5000, 40960, MINUTE_MS, 1), 4970, 5000);
}

TEST(nothing_is_held_past_a_tenth_of_its_hop_or_ten_seconds)
{
    assert_int_equal(time_to_pass(1000000, 1000, 10 * SECOND_MS, 1), SECOND_MS);
    assert_int_equal(time_to_pass(1000000, 1000, MINUTE_MS, 1), 6 * SECOND_MS);
    assert_int_equal(time_to_pass(1000000, 1000, 6 * HOUR_MS, 1), 10 * SECOND_MS);
}

TEST(a_lump_that_outran_the_pace_leaves_no_debt)
{
    struct trickle trickle = {0};
    for (int i = 0; i < 1000000; i++)
        trickle_note(&trickle, 1000, 1, HOP_END);
    assert_int_equal(trickle_turn(&trickle, HOP_END + 10, MINUTE_MS), HOP_END + 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_deliveries_leave_at_once),
        cmocka_unit_test(a_lump_leaves_at_ten_a_millisecond_over_all_partitions),
        cmocka_unit_test(nothing_is_held_past_a_tenth_of_its_hop_or_ten_seconds),
        cmocka_unit_test(a_lump_that_outran_the_pace_leaves_no_debt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
