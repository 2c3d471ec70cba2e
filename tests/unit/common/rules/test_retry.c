#include "common/rules/retry.h"

#include "common/rules/names.h"
#include "tests/unit/expect.h"

#define DEFAULT_DELAYS "10s,1m,10m,1h,6h"

static struct retry_decision decide(struct retry_rules rules, struct retry_outcome outcome)
{
    g_autofree struct retry_schedule *schedule = retry_schedule_parse(DEFAULT_DELAYS, NULL);
    return retry_decide(schedule, &rules, &outcome);
}

static int64_t wait_after(struct retry_rules rules, unsigned number, int64_t retry_after)
{
    struct retry_decision decision = decide(
        rules,
        (struct retry_outcome){.number = number, .http_status = 503, .retry_after = retry_after});
    assert_int_equal(decision.status, decision.wait ? STATUS(PENDING) : STATUS(FAILED));
    assert_int_equal(decision.reason, decision.wait ? REASON(NONE) : REASON(EXHAUSTED));
    return decision.wait;
}

TEST(every_status_has_its_outcome_under_each_policy)
{
    for (int policy = RETRY_STANDARD; policy <= RETRY_PERSISTENT; policy++) {
        for (int status = 200; status < 600; status++) {
            g_autofree char *digits = g_strdup_printf("%d", status);
            bool retried = status / 100 == 5 || policy == RETRY_PERSISTENT ||
                           (policy == RETRY_STANDARD && strstr("403 404 408 425 429", digits));
            struct retry_decision decision =
                decide((struct retry_rules){.policy = policy},
                       (struct retry_outcome){.number = 1, .http_status = status});
            if (status / 100 == 2)
                assert_int_equal(decision.status, STATUS(DELIVERED));
            else if (retried)
                assert_int_equal(decision.status, STATUS(PENDING));
            else
                assert_true(decision.status == STATUS(FAILED) &&
                            decision.reason == REASON(REFUSED));
        }
    }
}

TEST(every_error_but_a_blocked_address_is_retried)
{
    for (int policy = RETRY_STANDARD; policy <= RETRY_PERSISTENT; policy++) {
        for (int error = ATTEMPT_ERROR(TIMEOUT); error <= ATTEMPT_ERROR(BLOCKED); error++) {
            struct retry_decision decision =
                decide((struct retry_rules){.policy = policy},
                       (struct retry_outcome){.number = 1, .error = error});
            bool blocked = error == ATTEMPT_ERROR(BLOCKED);
            assert_int_equal(decision.status, blocked ? STATUS(FAILED) : STATUS(PENDING));
            assert_int_equal(decision.reason, blocked ? REASON(BLOCKED) : REASON(NONE));
        }
    }
}

TEST(attempts_are_waits_plus_one)
{
    const int64_t waits[] = {10 * SECOND_MS, MINUTE_MS, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS, 0, 0};
    for (unsigned i = 0; i < G_N_ELEMENTS(waits); i++) {
        assert_int_equal(wait_after((struct retry_rules){.policy = RETRY_STANDARD}, i + 1, 0),
                         waits[i]);
        assert_int_equal(wait_after((struct retry_rules){.policy = RETRY_BRIEF}, i + 1, 0),
                         i < 2 ? waits[i] : 0);
    }
}

TEST(persistent_goes_on_every_six_hours_for_three_days)
{
    const struct retry_rules rules = {.policy = RETRY_PERSISTENT};
    for (unsigned number = 1; number <= 5; number++)
        assert_int_equal(wait_after(rules, number, 0),
                         wait_after((struct retry_rules){0}, number, 0));
    for (unsigned number = 6; number <= 15; number++)
        assert_int_equal(wait_after(rules, number, 0), 6 * HOUR_MS);
    assert_int_equal(wait_after(rules, 16, 0), 0);
}

TEST(own_waits_replace_the_policys_and_round_up)
{
    int64_t waits[] = {1, 20 * SECOND_MS, 20 * SECOND_MS + 1};
    struct retry_rules rules = {
        .policy = RETRY_BRIEF, .has_own_waits = true, .wait_count = 3, .waits = waits};
    assert_int_equal(wait_after(rules, 1, 0), 10 * SECOND_MS);
    assert_int_equal(wait_after(rules, 2, 0), 20 * SECOND_MS);
    assert_int_equal(wait_after(rules, 3, 0), 30 * SECOND_MS);
    assert_int_equal(wait_after(rules, 4, 0), 0);
    rules.wait_count = 0;
    assert_int_equal(wait_after(rules, 1, 0), 0);
}

TEST(retry_after_only_lengthens_and_only_if_honoured)
{
    struct retry_rules honouring = {.honor_retry_after = true};
    assert_int_equal(wait_after((struct retry_rules){0}, 1, HOUR_MS), 10 * SECOND_MS);
    assert_int_equal(wait_after(honouring, 1, 25 * SECOND_MS), 30 * SECOND_MS);
    assert_int_equal(wait_after(honouring, 2, 25 * SECOND_MS), MINUTE_MS);
    assert_int_equal(wait_after(honouring, 1, INT64_MAX), 6 * HOUR_MS);
    assert_int_equal(wait_after(honouring, 6, MINUTE_MS), 0);
}

TEST(hops_add_up_to_any_rounded_wait)
{
    g_autofree struct retry_schedule *schedule = retry_schedule_parse(DEFAULT_DELAYS, NULL);
    for (int64_t wait = 10 * SECOND_MS; wait <= RETRY_MAX_TOTAL_MS; wait += 70 * SECOND_MS) {
        int64_t remaining = wait;
        while (remaining > retry_slack(schedule))
            remaining -= schedule->hops[retry_next_hop(schedule, remaining)].delay;
        assert_int_equal(remaining, 0);
    }
    assert_string_equal(schedule->hops[retry_next_hop(schedule, MINUTE_MS - 100)].name, "1m");
    assert_string_equal(schedule->hops[retry_next_hop(schedule, 1)].name, "10s");
}

TEST(a_schedule_keeps_its_order_and_has_one_topic_for_each_delay)
{
    g_autofree struct retry_schedule *schedule = retry_schedule_parse("1m, 5s ,60s", NULL);
    assert_int_equal(schedule->wait_count, 3);
    assert_int_equal(schedule->waits[0], MINUTE_MS);
    assert_int_equal(schedule->hop_count, 2);
    assert_string_equal(schedule->hops[0].name, "5s");
    assert_string_equal(schedule->hops[1].name, "1m");
}

TEST(a_bad_schedule_is_refused)
{
    static const char *const table[][2] = {
        {"", "at least one"},
        {"1s,,2s", "not a duration"},
        {"73h", "up to 72h"},
        {"1d", "use ms, s, m or h"},
        {"1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s,1s", "20 delays at most"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        GError *error = NULL;
        assert_null(retry_schedule_parse(table[i][0], &error));
        expect_error(&error, table[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_status_has_its_outcome_under_each_policy),
        cmocka_unit_test(every_error_but_a_blocked_address_is_retried),
        cmocka_unit_test(attempts_are_waits_plus_one),
        cmocka_unit_test(persistent_goes_on_every_six_hours_for_three_days),
        cmocka_unit_test(own_waits_replace_the_policys_and_round_up),
        cmocka_unit_test(retry_after_only_lengthens_and_only_if_honoured),
        cmocka_unit_test(hops_add_up_to_any_rounded_wait),
        cmocka_unit_test(a_schedule_keeps_its_order_and_has_one_topic_for_each_delay),
        cmocka_unit_test(a_bad_schedule_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
