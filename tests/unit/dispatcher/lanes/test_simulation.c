#include "tests/unit/dispatcher/backlog/tables.h"
#include "tests/unit/dispatcher/lanes/world.h"
#include "tests/unit/unit.h"

#define SOCKETS 4096
#define USUAL ((struct lane_limits){.max_concurrency = 100})

/* Gives `site` a delivery every 100 ms. */
static void emit_steadily(struct world *world, struct site *site, int64_t duration)
{
    for (int64_t passed = 0; passed < duration; passed += 100) {
        world_emit(world, site, 1);
        world_run(world, 100);
    }
}

TEST(a_burst_that_the_endpoint_can_take_is_not_parked)
{
    struct world *world = world_new(1, SOCKETS);
    struct site *site = world_add_site(world, 100, USUAL);
    world_emit(world, site, 1500);
    assert_in_range(world_finish(world), 1500, 2200);
    assert_int_equal(site->parkings, 0);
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
    assert_true(site->parkings <= site->emitted);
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
    world_free(world);
}

TEST(a_hanging_backlog_is_parked_once_and_delays_no_neighbour)
{
    struct world *world = world_new(5, SOCKETS);
    struct site *hanging = world_add_site(world, HANGS, USUAL);
    struct site *neighbour = world_add_site(world, 20, USUAL);
    world_emit(world, hanging, 100000);
    world_run(world, 2 * SECOND_MS);
    assert_null(world->topic.head);

    emit_steadily(world, neighbour, 25 * MINUTE_MS);
    assert_in_range(neighbour->longest_delay, 0, 5);
    assert_int_equal(neighbour->parkings, 0);
    assert_true(world->most_waiting_bytes < world->options.max_waiting_bytes + hanging->weight);
    /* Only the few that have been tried can be parked again, as retries. */
    assert_in_range(hanging->parkings, hanging->emitted - 100, hanging->emitted + 500);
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
    emit_steadily(world, newcomer, 3 * MINUTE_MS);
    assert_in_range(newcomer->longest_delay, 0, 50);
    assert_in_range(world->most_suspect_active, 100, 201);
    world_free(world);
}

static struct world *world_with_a_hanging_crowd(guint32 seed)
{
    struct world *world = world_new(seed, SOCKETS);
    for (int i = 0; i < 1000; i++)
        world_add_site(world, HANGS, USUAL);
    for (guint i = 0; i < 20000; i++)
        world_emit(world, world->sites->pdata[i % 1000], 1);
    world_run(world, 5 * SECOND_MS);
    return world;
}

TEST(rounds_do_not_grow_with_the_number_of_backlogs)
{
    struct world *world = world_with_a_hanging_crowd(12);
    assert_true(world->parkings > 5000);
    int64_t before = world->rounds;
    world_run(world, 20 * SECOND_MS);
    assert_in_range(world->rounds - before, 1, 20 * SECOND_MS / DRAIN_TICK_MS);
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
    emit_steadily(world, neighbour, 5 * SECOND_MS);
    neighbour->longest_delay = 0;

    for (int i = 0; i < 100; i++) {
        struct site *site = world->sites->pdata[i];
        site->latency = HANGS;
        world_emit(world, site, 50);
    }
    emit_steadily(world, neighbour, 2 * MINUTE_MS);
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
    emit_steadily(world, neighbour, MINUTE_MS);
    assert_true(world->most_waiting_bytes <= world->options.max_waiting_bytes + 1024 * 1024);
    assert_int_equal(neighbour->delivered, neighbour->emitted);
    assert_in_range(world->most_suspect_active, 1, 25);
    world_free(world);
}

TEST(a_process_that_is_out_of_sockets_stops_reading_and_parks_nothing)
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
    assert_int_equal(world->parkings, 0);
    world_free(world);
}

TEST(a_dead_endpoint_that_comes_back_has_its_backlog_flowing_within_a_timeout)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        struct world *world = world_new(seed, SOCKETS);
        struct site *site = world_add_site(world, HANGS, USUAL);
        world_emit(world, site, 10000);
        world_run(world, 5 * MINUTE_MS + g_rand_int_range(world->random, 0, MINUTE_MS));
        site->latency = 50;
        world_run(world, TIMEOUT_MS + 2 * SECOND_MS);
        assert_true(site->delivered > 1000);
        world_run(world, 6 * SECOND_MS);
        assert_true(site->delivered > site->emitted * 99 / 100);
        world_free(world);
    }
}

TEST(a_backlog_moves_as_soon_as_its_limit_is_lifted)
{
    const struct lane_limits limits[] = {{100, .paused = true}, {100, .rate = 0.01}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        struct world *world = world_new(14, SOCKETS);
        struct site *site = world_add_site(world, 20, limits[i]);
        world_emit(world, site, 500);
        world_run(world, 5 * MINUTE_MS);
        assert_in_range(site->delivered, 0, 3);
        lanes_set_limits(world->lanes, site->lane, USUAL, world->now);
        assert_in_range(world_finish(world), 0, SECOND_MS);
        assert_in_range(site->parkings, 499, 500);
        world_free(world);
    }
}

TEST(new_deliveries_and_the_backlog_take_turns)
{
    struct world *world = world_new(15, SOCKETS);
    struct site *site = world_add_site(world, 20, (struct lane_limits){100, .paused = true});
    world_emit(world, site, 2000);
    world_run(world, SECOND_MS);
    lanes_set_limits(world->lanes, site->lane, (struct lane_limits){100, .rate = 40}, world->now);
    emit_steadily(world, site, 30 * SECOND_MS);
    assert_int_equal(site->parkings, 2000);
    assert_in_range(tables_rows(world->tables), 1100, 1250);
    world_free(world);
}

/* Gives the second account a webhook, and the first `count` of them. */
static struct site *add_small_beside(struct world *world, int count, int64_t latency, size_t weight)
{
    for (int i = 0; i < count; i++)
        world_add_site(world, latency, USUAL)->weight = weight;
    struct site *small = world_add_site(world, 20, USUAL);
    world_set_account(world, small, "second");
    return small;
}

TEST(a_small_account_does_not_wait_for_a_flood_to_be_sent)
{
    struct world *world = world_new(16, 200);
    struct site *small = add_small_beside(world, 1000, 100, 1600);
    for (guint i = 0; i < 30000; i++)
        world_emit(world, world->sites->pdata[i % 1000], 1);
    world_emit(world, small, 1);
    int64_t whole = world_finish(world);
    assert_true(small->longest_delay < whole / 10);
    world_free(world);
}

TEST(slow_webhooks_with_large_bodies_leave_memory_for_another_account)
{
    struct world *world = world_new(17, SOCKETS);
    struct site *small = add_small_beside(world, 60, 4 * SECOND_MS, (size_t)1024 * 1024);
    for (guint i = 0; i < 600; i++)
        world_emit(world, world->sites->pdata[i % 60], 1);
    emit_steadily(world, small, 30 * SECOND_MS);
    assert_in_range(small->longest_delay, 0, SECOND_MS);
    world_finish(world);
    world_free(world);
}

TEST(while_the_backlog_is_away_only_a_blocked_lane_parks)
{
    struct world *world = world_new(18, 200);
    struct site *paused = add_small_beside(world, 500, 100, 1600);
    lanes_set_limits(world->lanes, paused->lane, (struct lane_limits){100, .paused = true},
                     world->now);
    world->backlog_is_away = true;
    world_emit(world, paused, 10);
    for (guint i = 0; i < 50000; i++)
        world_emit(world, world->sites->pdata[i % 500], 1);
    world_run(world, MINUTE_MS);
    assert_int_equal(world->parkings, 10);
    assert_int_equal(g_hash_table_size(world->parcels), 10);
    world_free(world);
}

TEST(what_is_paused_for_three_days_expires)
{
    struct world *world = world_new(10, SOCKETS);
    struct site *site = world_add_site(world, 20, (struct lane_limits){100, .paused = true});
    world->review_every = 10 * SECOND_MS;
    world_emit(world, site, 20);
    assert_in_range(world_finish(world), RETRY_MAX_HELD_MS, RETRY_MAX_HELD_MS + MINUTE_MS);
    assert_int_equal(site->expired, 20);
    world_free(world);
}

TEST(a_backlog_that_expires_faster_than_it_can_go_still_goes)
{
    struct world *world = world_new(19, SOCKETS);
    struct site *site = world_add_site(world, 20, (struct lane_limits){100, .paused = true});
    for (int i = 0; i < 600; i++) {
        world_emit(world, site, 10);
        world_run(world, 100);
    }
    world->now += RETRY_MAX_HELD_MS - MINUTE_MS;
    lanes_set_limits(world->lanes, site->lane, (struct lane_limits){100, .rate = 1}, world->now);
    assert_in_range(world_finish(world), 59 * SECOND_MS, 63 * SECOND_MS);
    assert_in_range(site->delivered, 50, 60);
    world_free(world);
}

static void change_site(struct world *world, struct site *site)
{
    static const int64_t latencies[] = {2, 20, 20, 200, 200, 2000, 8000, HANGS};
    GRand *random = world->random;
    site->latency = latencies[g_rand_int_range(random, 0, G_N_ELEMENTS(latencies))];
    site->failure_share = g_rand_int_range(random, 0, 4) ? 0 : g_rand_double(random);
    struct lane_limits limits = site->lane->limits;
    limits.paused = g_rand_int_range(random, 0, 10) == 0;
    lanes_set_limits(world->lanes, site->lane, limits, world->now);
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
    assert_int_equal(sound->parkings, 0);
    assert_in_range(sound->longest_delay, 0, 20);
    assert_true(world->parkings > 10000);
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_that_the_endpoint_can_take_is_not_parked),
        cmocka_unit_test(a_rate_limit_is_used_to_nine_tenths_until_the_backlog_is_gone),
        cmocka_unit_test(slow_rates_are_kept_to_as_well),
        cmocka_unit_test(a_backlog_returns_at_the_pace_of_a_slow_endpoint),
        cmocka_unit_test(a_hanging_backlog_is_parked_once_and_delays_no_neighbour),
        cmocka_unit_test(hanging_endpoints_keep_to_half_of_the_sockets),
        cmocka_unit_test(rounds_do_not_grow_with_the_number_of_backlogs),
        cmocka_unit_test(a_hanging_crowd_does_not_put_off_a_new_endpoint_with_a_rate_limit),
        cmocka_unit_test(sound_endpoints_that_all_begin_to_hang_leave_sockets_for_the_rest),
        cmocka_unit_test(large_events_for_hanging_endpoints_stay_within_memory),
        cmocka_unit_test(a_process_that_is_out_of_sockets_stops_reading_and_parks_nothing),
        cmocka_unit_test(a_dead_endpoint_that_comes_back_has_its_backlog_flowing_within_a_timeout),
        cmocka_unit_test(a_backlog_moves_as_soon_as_its_limit_is_lifted),
        cmocka_unit_test(new_deliveries_and_the_backlog_take_turns),
        cmocka_unit_test(a_small_account_does_not_wait_for_a_flood_to_be_sent),
        cmocka_unit_test(slow_webhooks_with_large_bodies_leave_memory_for_another_account),
        cmocka_unit_test(while_the_backlog_is_away_only_a_blocked_lane_parks),
        cmocka_unit_test(what_is_paused_for_three_days_expires),
        cmocka_unit_test(a_backlog_that_expires_faster_than_it_can_go_still_goes),
        cmocka_unit_test(days_of_changing_traffic_lose_nothing_and_spare_the_sound_endpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
