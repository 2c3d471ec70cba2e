#include "dispatcher/lanes/deferral.h"

#include "tests/unit/unit.h"

/* A fast endpoint with more work than its share of memory, last heard from `silence` ago. */
static bool keeps_a_burst(bool saturated, int64_t silence, int64_t oldest)
{
    g_autofree struct retry_schedule *schedule = retry_schedule_parse("10s", NULL);
    struct surroundings around = {
        .schedule = schedule, .over_share = true, .saturated = saturated, .now = HOUR_MS};
    struct job job = {.since = around.now - oldest};
    GList link = {.data = &job};
    struct lane lane;
    lane_init(&lane);
    lane.record = LANE_SOUND;
    lane.active = lane.window = lane.limits.max_concurrency = 100;
    lane.latency = 5;
    lane.progress_at = around.now - silence;
    lane.waiting = (GQueue){.head = &link, .tail = &link, .length = 20000};
    return deferral_keeps_last(&lane, true, &around);
}

TEST(a_hiccup_does_not_defer_a_flowing_burst)
{
    assert_true(keeps_a_burst(true, 0, 1500));
    assert_true(keeps_a_burst(true, 60, 1500));
}

TEST(a_burst_that_holds_up_its_neighbours_is_deferred)
{
    assert_false(keeps_a_burst(true, 200, 1500));
    assert_false(keeps_a_burst(true, 60, 5000));
    assert_false(keeps_a_burst(false, 0, 1500));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hiccup_does_not_defer_a_flowing_burst),
        cmocka_unit_test(a_burst_that_holds_up_its_neighbours_is_deferred),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
