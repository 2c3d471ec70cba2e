#include "inbox/rules/backoff.h"

#include "tests/unit/expect.h"

TEST(one_event_that_is_turned_away_holds_back_no_other)
{
    struct backoff backoff = {0};
    for (int64_t now = 0; now < 100; now++) {
        assert_false(backoff_note_unavailable(&backoff, 7, now));
        assert_int_equal(backoff_admit(&backoff, now), 0);
    }
    assert_int_equal(backoff_length(&backoff, 100), 100);
}

TEST(an_outage_is_probed_seldom_but_its_end_is_found_within_five_seconds)
{
    struct backoff backoff = {0};
    unsigned calls = 0;
    int64_t last_call = 0;
    for (int64_t now = 0; now < HOUR_MS; now += 10) {
        if (backoff_admit(&backoff, now))
            continue;
        assert_in_range(now - last_call, 0, 5 * SECOND_MS);
        last_call = now;
        calls++;
        assert_int_equal(backoff_note_unavailable(&backoff, calls, now), calls == 3);
    }
    assert_in_range(calls, 720, 740);
    assert_true(backoff_end(&backoff));
    assert_int_equal(backoff_admit(&backoff, HOUR_MS), 0);
    assert_int_equal(backoff_length(&backoff, HOUR_MS), 0);
}

TEST(an_event_is_excused_for_72_hours)
{
    assert_int_equal(backoff_item_wait(0), 250);
    assert_int_equal(backoff_item_wait(72 * HOUR_MS - 1), 5 * SECOND_MS);
    assert_int_equal(backoff_item_wait(72 * HOUR_MS), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_event_that_is_turned_away_holds_back_no_other),
        cmocka_unit_test(an_outage_is_probed_seldom_but_its_end_is_found_within_five_seconds),
        cmocka_unit_test(an_event_is_excused_for_72_hours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
