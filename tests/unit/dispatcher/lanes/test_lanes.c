#include "dispatcher/lanes/lanes.h"

#include "tests/unit/unit.h"

#define LANES 1000
#define JOBS_EACH 2
#define SHARE 1000

static void note_start(void *started, struct job *job)
{
    g_queue_push_tail(started, job);
}

static void refuse_parking(void *context G_GNUC_UNUSED, struct job *job G_GNUC_UNUSED,
                           enum wait_cause cause G_GNUC_UNUSED)
{
    fail_msg("nothing is to be parked");
}

/* How long it takes for every lane to start again, after all have timed out together. */
static int64_t time_to_replace(int64_t timeout)
{
    g_autoptr(GQueue) started = g_queue_new();
    struct lanes *lanes = lanes_new(&(struct lanes_options){.max_sockets = 2 * SHARE,
                                                            .max_waiting_bytes = 1 << 20,
                                                            .max_active_bytes = 1 << 20,
                                                            .start = note_start,
                                                            .park = refuse_parking,
                                                            .context = started});
    struct lane *each[LANES];
    g_autofree struct job *jobs = g_new0(struct job, (size_t)LANES * JOBS_EACH);
    int64_t now = HOUR_MS;
    for (int i = 0; i < LANES; i++) {
        each[i] = lane_new(NULL);
        lanes_set_account(lanes, each[i], "acme", now);
        lanes_set_limits(lanes, each[i], (struct lane_limits){.max_concurrency = 8}, now);
    }
    for (int i = 0; i < LANES * JOBS_EACH; i++)
        lanes_offer(lanes, each[i % LANES], &jobs[i], now);
    lanes_start(lanes, INT_MAX, now);
    assert_int_equal(started->length, SHARE);

    now += timeout;
    while (started->head)
        lanes_finish(lanes, g_queue_pop_head(started), LANE_OVERLOADED, now);
    int64_t timed_out_at = now;
    for (guint before = 0; before < LANES; before = started->length) {
        lanes_start(lanes, INT_MAX, now);
        assert_in_range(started->length - before, 1, 5);
        assert_true(lanes_want_work(lanes));
        now += lanes_next_wake(lanes, now);
    }
    for (int i = 0; i < LANES; i++)
        lane_free(each[i]);
    lanes_free(lanes);
    return now - timed_out_at;
}

TEST(a_wave_of_timeouts_is_replaced_gradually)
{
    assert_in_range(time_to_replace(15 * SECOND_MS), 3900, 4100);
    assert_in_range(time_to_replace(2 * SECOND_MS), 900, 1100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wave_of_timeouts_is_replaced_gradually)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
