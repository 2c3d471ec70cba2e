#include "common/rules/names.h"
#include "recorder/trouble/verdict.h"
#include "tests/unit/unit.h"

#define START (1000 * DAY_MS)

static struct evidence failing_for(int64_t duration, int64_t failures)
{
    return (struct evidence){
        .streak = {.failing_since = START, .failed_at = START + duration, .failures = failures},
        .enabled = true,
        .first_wait = 10 * SECOND_MS,
        .history_as_of = START + duration,
        .now = START + duration,
    };
}

TEST(a_blip_is_no_news_and_a_failure_is_news_once)
{
    struct evidence evidence = failing_for(9 * SECOND_MS, 1000);
    assert_false(verdict_of(&evidence).is_failing);
    evidence = failing_for(HOUR_MS, 4);
    assert_false(verdict_of(&evidence).is_failing);
    evidence.streak.failures = 5;
    assert_true(verdict_of(&evidence).is_failing);
    evidence.told_failing_since = START;
    assert_false(verdict_of(&evidence).is_failing || verdict_of(&evidence).has_recovered);
    evidence.streak = (struct streak){.succeeded_at = START + DAY_MS};
    assert_true(verdict_of(&evidence).has_recovered);
}

TEST(disabling_waits_for_history_and_counts_from_the_last_fresh_start)
{
    struct evidence evidence = failing_for(DAY_MS, 2);
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_NOT);
    evidence.disable_after = DAY_MS;
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_FAILING);
    evidence.history_as_of--;
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_NOT);
    assert_int_equal(verdict_of(&evidence).again_in, SECOND_MS);
    evidence.history_as_of = evidence.now += 7 * DAY_MS; /* silence is no failure */
    evidence.judged_from = START + 1;
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_NOT);
    assert_int_equal(verdict_of(&evidence).again_in, 0);
}

TEST(a_410_counts_only_if_it_is_asked_for_and_new)
{
    struct evidence evidence = failing_for(0, 1);
    evidence.streak.gone_at = START;
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_NOT);
    evidence.disable_on_gone = true;
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_GONE);
    evidence.judged_from = START + 1;
    assert_int_equal(verdict_of(&evidence).disabling, DISABLE_NOT);
}

TEST(exhausted_deliveries_are_told_every_ten_minutes_at_most)
{
    struct evidence evidence = failing_for(0, 1);
    evidence.streak.exhausted = 3;
    evidence.told_exhausted_at = START - 9 * MINUTE_MS;
    assert_false(verdict_of(&evidence).tells_exhausted);
    assert_int_equal(verdict_of(&evidence).again_in, MINUTE_MS);
    evidence.now += MINUTE_MS;
    assert_true(verdict_of(&evidence).tells_exhausted);
}

TEST(a_batch_gives_the_failures_since_its_newest_success)
{
    static const int at[] = {50, 10, 30, 40, 20, 60};
    static const int statuses[] = {500, 410, 200, 503, 500, 200};
    struct uuid webhook = {{1}};
    Hookfleet__V1__Attempt attempts[G_N_ELEMENTS(at)];
    result_t results[G_N_ELEMENTS(at)];
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(at); i++) {
        hookfleet__v1__attempt__init(&attempts[i]);
        hookfleet__v1__result__init(&results[i]);
        attempts[i].started_at = at[i];
        attempts[i].http_status = statuses[i];
        results[i].attempt = &attempts[i];
        results[i].webhook_id = binary_of(&webhook, sizeof webhook);
        results[i].status = statuses[i] == 200 ? STATUS(DELIVERED) : STATUS(PENDING);
        g_ptr_array_add(all, &results[i]);
    }
    results[5].event_id = "notice_1";
    results[5].event_type = "hookfleet.webhook.failing";

    g_autoptr(GArray) streaks = streaks_of(all);
    const struct streak *streak = &g_array_index(streaks, struct streak, 0);
    assert_int_equal(streaks->len, 1);
    assert_int_equal(streak->succeeded_at, 30);
    assert_int_equal(streak->failing_since, 40);
    assert_int_equal(streak->failed_at, 50);
    assert_int_equal(streak->failures, 2);
    assert_int_equal(streak->gone_at, 10);
    assert_int_equal(streak->http_status, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blip_is_no_news_and_a_failure_is_news_once),
        cmocka_unit_test(disabling_waits_for_history_and_counts_from_the_last_fresh_start),
        cmocka_unit_test(a_410_counts_only_if_it_is_asked_for_and_new),
        cmocka_unit_test(exhausted_deliveries_are_told_every_ten_minutes_at_most),
        cmocka_unit_test(a_batch_gives_the_failures_since_its_newest_success),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
