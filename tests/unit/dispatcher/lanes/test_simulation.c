#include "tests/unit/dispatcher/lanes/world.h"
#include "tests/unit/unit.h"

#define SOCKETS 4096
#define USUAL ((struct lane_limits){.max_concurrency = 100})

/* Gives `site` a delivery every 100 ms. */
static void trickle(struct world *world, struct site *site, int64_t duration)
{
    for (int64_t passed = 0; passed < duration; passed += 100) {
        world_emit(world, site, 1);
        world_run(world, 100);
    }
}

static void report(const char *what, const struct world *world, const struct site *site)
{
    print_message("%s: %.1f deferrals and %.1f hops a delivery\n", what,
                  (double)site->deferrals / (double)site->emitted,
                  (double)world->hops / (double)site->emitted);
}

TEST(a_burst_that_the_endpoint_can_take_is_not_deferred)
{
    struct world *world = world_new(1, SOCKETS);
    struct site *site = world_add_site(world, 100, USUAL);
    world_emit(world, site, 5000);
    assert_in_range(world_finish(world), 5 * SECOND_MS, 6 * SECOND_MS);
    assert_int_equal(site->deferrals, 0);
    assert_int_equal(site->most_active, 100);
    world_free(world);
}

TEST(a_rate_limit_is_used_to_nine_tenths_until_the_backlog_is_gone)
{
    struct world *world = world_new(2, SOCKETS);
    struct site *site = world_add_site(world, 30, (struct lane_limits){100, .rate = 100});
    world_emit(world, site, 100000);
    while (site->delivered < site->emitted - 1000) {
        int64_t before = site->delivered;
        world_run(world, 5 * SECOND_MS);
        assert_in_range(site->delivered - before, 450, 500);
    }
    world_finish(world);
    report("rate limit", world, site);
    assert_true(world->hops < 20 * site->emitted);
    world_free(world);
}

TEST(slow_rates_are_kept_to_as_well)
{
    struct world *world = world_new(3, SOCKETS);
    struct site *site = world_add_site(world, 30, (struct lane_limits){100, .rate = 0.02});
    world_emit(world, site, 200);
    assert_in_range(world_finish(world), 199 * 50 * SECOND_MS, 200 * 56 * SECOND_MS);
    world_free(world);
}

TEST(a_backlog_returns_at_the_pace_of_a_slow_endpoint)
{
    struct world *world = world_new(4, SOCKETS);
    struct site *site = world_add_site(world, 200, (struct lane_limits){.max_concurrency = 10});
    world_emit(world, site, 30000);
    int64_t ideal = 30000 * 200 / 10;
    assert_in_range(world_finish(world), ideal * 95 / 100, ideal * 110 / 100);
    report("slow endpoint", world, site);
    world_free(world);
}

TEST(a_hanging_backlog_soon_passes_its_neighbour_as_a_trickle)
{
    struct world *world = world_new(5, SOCKETS);
    struct site *hanging = world_add_site(world, HANGS, USUAL);
    struct site *neighbour = world_add_site(world, 20, USUAL);
    world_emit(world, hanging, 100000);
    world_run(world, 2 * SECOND_MS);
    assert_null(world->topic.head);

    trickle(world, neighbour, 11 * MINUTE_MS);
    assert_true(neighbour->delayed * 100 < neighbour->emitted);
    neighbour->longest_delay = 0;
    trickle(world, neighbour, 14 * MINUTE_MS);
    assert_in_range(neighbour->longest_delay, 0, 5);
    assert_int_equal(neighbour->deferrals, 0);
    assert_true(world->most_waiting_bytes < world->options.max_waiting_bytes + hanging->weight);
    report("hanging for 25 minutes", world, hanging);
    assert_true(hanging->deferrals < 10 * hanging->emitted);
    world_free(world);
}

TEST(hanging_endpoints_keep_to_half_of_the_sockets)
{
    struct world *world = world_new(6, 400);
    for (int i = 0; i < 100; i++)
        world_emit(world, world_add_site(world, HANGS, USUAL), 100);
    world_run(world, 20 * SECOND_MS);
    world->most_suspect_active = 0;

    assert_false(lanes_welcome_newcomers(world->lanes));
    struct site *newcomer = world_add_site(world, 20, USUAL);
    trickle(world, newcomer, 3 * MINUTE_MS);
    assert_in_range(newcomer->longest_delay, 0, 50);
    assert_in_range(world->most_suspect_active, 100, 201);
    world_free(world);
}

static struct world *world_with_a_hanging_crowd(guint32 seed)
{
    struct world *world = world_new(seed, SOCKETS);
    for (int i = 0; i < 1000; i++)
        world_add_site(world, HANGS, USUAL);
    for (guint i = 0; i < 200000; i++)
        world_emit(world, world->sites->pdata[i % 1000], 1);
    world_run(world, 5 * SECOND_MS);
    return world;
}

static int64_t deferrals_in(const struct world *world)
{
    int64_t count = 0;
    for (guint i = 0; i < world->sites->len; i++)
        count += ((const struct site *)world->sites->pdata[i])->deferrals;
    return count;
}

TEST(many_small_backlogs_come_back_no_sooner_than_one_large_one)
{
    struct world *world = world_with_a_hanging_crowd(12);
    int64_t at_first = deferrals_in(world);
    assert_true(at_first > 150000);
    world_run(world, 50 * SECOND_MS);
    assert_in_range(deferrals_in(world) - at_first, 1, at_first / 5);
    world_free(world);
}

TEST(a_hanging_crowd_does_not_put_off_a_new_endpoint_with_a_rate_limit)
{
    struct world *world = world_with_a_hanging_crowd(13);
    struct site *site = world_add_site(world, 20, (struct lane_limits){100, .rate = 10});
    world_emit(world, site, 400);
    world_run(world, 50 * SECOND_MS);
    assert_int_equal(site->delivered, site->emitted);
    world_free(world);
}

TEST(sound_endpoints_that_all_begin_to_hang_leave_sockets_for_the_rest)
{
    struct world *world = world_new(7, 400);
    for (int i = 0; i < 100; i++)
        world_emit(world, world_add_site(world, 20, USUAL), 20);
    struct site *neighbour = world_add_site(world, 20, USUAL);
    trickle(world, neighbour, 5 * SECOND_MS);
    neighbour->longest_delay = 0;

    for (int i = 0; i < 100; i++) {
        struct site *site = world->sites->pdata[i];
        site->latency = HANGS;
        world_emit(world, site, 50);
    }
    trickle(world, neighbour, 2 * MINUTE_MS);
    assert_in_range(neighbour->longest_delay, 0, 100);
    world_free(world);
}

TEST(large_events_for_hanging_endpoints_stay_within_memory)
{
    struct world *world = world_new(8, SOCKETS);
    for (int i = 0; i < 1000; i++) {
        struct site *site = world_add_site(world, HANGS, USUAL);
        site->weight = (size_t)1024 * 1024;
        world_emit(world, site, 1);
    }
    struct site *neighbour = world_add_site(world, 20, USUAL);
    trickle(world, neighbour, MINUTE_MS);
    assert_true(world->most_waiting_bytes <= world->options.max_waiting_bytes + 1024 * 1024);
    assert_int_equal(neighbour->delivered, neighbour->emitted);
    assert_in_range(world->most_suspect_active, 1, 25);
    world_free(world);
}

TEST(a_process_that_is_out_of_sockets_stops_reading_and_defers_nothing)
{
    struct world *world = world_new(9, 50);
    for (int i = 0; i < 500; i++)
        world_emit(world, world_add_site(world, 100, USUAL), 1);
    world_finish(world);
    for (guint i = 0; i < 20000; i++)
        world_emit(world, world->sites->pdata[g_rand_int_range(world->random, 0, 500)], 1);
    world_run(world, 10 * SECOND_MS);
    assert_true(world->topic.length > 10000);
    assert_in_range(world_finish(world), 29 * SECOND_MS, 33 * SECOND_MS);
    assert_int_equal(world->hops, 0);
    world_free(world);
}

TEST(a_dead_endpoint_that_comes_back_has_its_backlog_within_a_horizon_or_so)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        struct world *world = world_new(seed, SOCKETS);
        struct site *site = world_add_site(world, HANGS, USUAL);
        world_emit(world, site, 10000);
        world_run(world, 30 * MINUTE_MS + g_rand_int_range(world->random, 0, 10 * MINUTE_MS));
        site->latency = 50;
        world_run(world, MINUTE_MS);
        assert_true(site->delivered > 0);
        world_run(world, HORIZON_MAX_MS);
        assert_true(site->delivered > site->emitted * 95 / 100);
        world_free(world);
    }
}

TEST(what_is_paused_for_three_days_expires)
{
    struct world *world = world_new(10, SOCKETS);
    struct site *site = world_add_site(world, 20, (struct lane_limits){100, .paused = true});
    world_emit(world, site, 20);
    assert_in_range(world_finish(world), RETRY_MAX_HELD_MS, RETRY_MAX_HELD_MS + 11 * MINUTE_MS);
    assert_int_equal(site->expired, 20);
    world_free(world);
}

static void change_site(struct world *world, struct site *site)
{
    static const int64_t latencies[] = {2, 20, 20, 200, 200, 2000, 8000, HANGS};
    GRand *random = world->random;
    site->latency = latencies[g_rand_int_range(random, 0, G_N_ELEMENTS(latencies))];
    site->failure_share = g_rand_int_range(random, 0, 4) ? 0 : g_rand_double(random);
    struct lane_limits limits = site->lane.limits;
    limits.paused = g_rand_int_range(random, 0, 10) == 0;
    lanes_set_limits(world->lanes, &site->lane, limits, world->now);
}

/* The world checks the limits at every start, and at the end that nothing is lost. */
TEST(days_of_changing_traffic_lose_nothing_and_spare_the_sound_endpoint)
{
    struct world *world = world_new(11, 256);
    world->review_every = SECOND_MS;
    GRand *random = world->random;
    for (int i = 0; i < 20; i++) {
        world_add_site(
            world, 20,
            (struct lane_limits){g_rand_int_range(random, 1, 50), .rate = i % 4 ? 0 : 1 + i});
    }
    struct site *sound = world_add_site(world, 20, USUAL);
    for (int64_t minute = 0; minute < 4 * DAY_MS / MINUTE_MS; minute++) {
        struct site *site = world->sites->pdata[g_rand_int_range(random, 0, 20)];
        if (minute % 15 == 0)
            change_site(world, site);
        world_emit(world, site, g_rand_int_range(random, 0, minute % 100 ? 6 : 1000));
        world_emit(world, sound, 1);
        world_run(world, MINUTE_MS);
    }
    world_finish(world);
    assert_int_equal(sound->delivered, sound->emitted);
    assert_int_equal(sound->deferrals, 0);
    assert_in_range(sound->longest_delay, 0, 20);
    assert_true(world->hops > 10000);
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_that_the_endpoint_can_take_is_not_deferred),
        cmocka_unit_test(a_rate_limit_is_used_to_nine_tenths_until_the_backlog_is_gone),
        cmocka_unit_test(slow_rates_are_kept_to_as_well),
        cmocka_unit_test(a_backlog_returns_at_the_pace_of_a_slow_endpoint),
        cmocka_unit_test(a_hanging_backlog_soon_passes_its_neighbour_as_a_trickle),
        cmocka_unit_test(hanging_endpoints_keep_to_half_of_the_sockets),
        cmocka_unit_test(many_small_backlogs_come_back_no_sooner_than_one_large_one),
        cmocka_unit_test(a_hanging_crowd_does_not_put_off_a_new_endpoint_with_a_rate_limit),
        cmocka_unit_test(sound_endpoints_that_all_begin_to_hang_leave_sockets_for_the_rest),
        cmocka_unit_test(large_events_for_hanging_endpoints_stay_within_memory),
        cmocka_unit_test(a_process_that_is_out_of_sockets_stops_reading_and_defers_nothing),
        cmocka_unit_test(a_dead_endpoint_that_comes_back_has_its_backlog_within_a_horizon_or_so),
        cmocka_unit_test(what_is_paused_for_three_days_expires),
        cmocka_unit_test(days_of_changing_traffic_lose_nothing_and_spare_the_sound_endpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
