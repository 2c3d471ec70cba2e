#include "common/base/clock.h"
#include "dispatcher/dns/search.h"
#include "tests/unit/unit.h"

#define PUBLIC_V4 "93.184.216.34"
#define PUBLIC_V6 "2606:2800:220:1::1"

static char *const domains[] = {"svc.cluster.test", "corp.test", NULL};

static size_t expect_question(struct dns_search *search, const char *name, int64_t now)
{
    struct search_step step = search_advance(search, now);
    assert_in_range(step.action, SEARCH_ASK_FILE, SEARCH_ASK_SERVERS);
    assert_string_equal(step.name, name);
    return step.question;
}

static void expect_wait(struct dns_search *search, int64_t now)
{
    assert_int_equal(search_advance(search, now).action, SEARCH_WAIT);
}

/* Frees the search. */
static struct resolution expect_end(struct dns_search *search, int64_t now)
{
    struct search_step step = search_advance(search, now);
    assert_int_equal(step.action, SEARCH_DONE);
    search_free(search);
    return step.resolution;
}

static void say(struct dns_search *search, size_t question, enum answer_kind kind)
{
    search_note(search, question, FAMILY_V4, &(struct dns_answer){.kind = kind}, 0);
    search_note(search, question, FAMILY_V6, &(struct dns_answer){.kind = kind}, 0);
}

static void give(struct dns_search *search, size_t question, const char *text, size_t times)
{
    struct ip_address addresses[16];
    for (size_t i = 0; i < times; i++)
        assert_true(ip_parse(text, &addresses[i]));
    search_note(search, question, ip_is_v4(addresses) ? FAMILY_V4 : FAMILY_V6,
                &(struct dns_answer){ANSWER_ADDRESSES, addresses, times, MINUTE_MS}, 0);
}

static void give_only(struct dns_search *search, size_t question, const char *text)
{
    say(search, question, ANSWER_NO_ADDRESS);
    give(search, question, text, 1);
}

/* A search that has found nothing in the hosts file. */
static struct dns_search *begin(const char *host, const struct networks *exempt)
{
    struct dns_search *search = search_new(host, domains, exempt);
    say(search, expect_question(search, host, 0), ANSWER_NO_NAME);
    return search;
}

TEST(names_are_asked_for_in_order)
{
    static const char *const orders[][5] = {
        {"a.b", "a.b.", "a.b.svc.cluster.test.", "a.b.corp.test."},
        {"a", "a.svc.cluster.test.", "a.corp.test.", "a."},
        {"a.b.", "a.b."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        struct dns_search *search = begin(orders[i][0], NULL);
        for (const char *const *name = orders[i] + 1; *name; name++)
            say(search, expect_question(search, *name, 0), ANSWER_NO_NAME);
        struct resolution end = expect_end(search, 0);
        assert_true(end.failure && !end.doubtful);
    }
}

TEST(a_search_domain_lends_a_dotted_name_only_listed_addresses)
{
    struct networks *listed = networks_parse("10.1.0.0/16", NULL);
    static const char *const addresses[] = {"10.1.0.1", "10.2.0.1", PUBLIC_V4};
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        struct dns_search *search = begin("a.b", listed);
        say(search, expect_question(search, "a.b.", 0), ANSWER_NO_NAME);
        say(search, expect_question(search, "a.b.svc.cluster.test.", 0), ANSWER_NO_NAME);
        give_only(search, expect_question(search, "a.b.corp.test.", 0), addresses[i]);
        struct resolution end = expect_end(search, 0);
        assert_int_equal(end.count, i == 0);
        assert_false(end.blocked);
    }
    networks_free(listed);
}

TEST(a_slow_name_is_awaited_while_the_cluster_is_asked)
{
    struct dns_search *search = begin("a.b", NULL);
    size_t own = expect_question(search, "a.b.", 0);
    expect_wait(search, SECOND_MS - 1);
    give_only(search, expect_question(search, "a.b.svc.cluster.test.", SECOND_MS), "10.0.0.1");
    expect_wait(search, 5 * SECOND_MS);
    give_only(search, own, PUBLIC_V4);
    struct resolution end = expect_end(search, 5 * SECOND_MS);
    assert_true(end.count == 1 && !end.doubtful);
    assert_int_equal(end.ttl, MINUTE_MS);
}

TEST(silence_ends_as_a_timeout)
{
    struct dns_search *search = begin("a.b.", NULL);
    expect_question(search, "a.b.", 0);
    expect_wait(search, 5 * SECOND_MS);
    assert_true(expect_end(search, 6 * SECOND_MS).timed_out);
}

TEST(one_family_waits_briefly_for_the_other_and_is_then_soon_asked_again)
{
    for (int is_v6 = 0; is_v6 <= 1; is_v6++) {
        struct dns_search *search = begin("a.b", NULL);
        give(search, expect_question(search, "a.b.", 0), is_v6 ? PUBLIC_V6 : PUBLIC_V4, 1);
        expect_wait(search, is_v6 ? 600 : 100);
        struct resolution end = expect_end(search, is_v6 ? 800 : 200);
        assert_true(end.count == 1 && end.ttl == 0);
        assert_int_equal(end.doubtful, is_v6);
    }
}

TEST(many_addresses_of_one_family_leave_room_for_the_other)
{
    struct dns_search *search = begin("a.b", NULL);
    size_t own = expect_question(search, "a.b.", 0);
    give(search, own, PUBLIC_V6, 16);
    give(search, own, PUBLIC_V4, 16);
    struct resolution end = expect_end(search, 0);
    assert_int_equal(end.count, RESOLUTION_MAX_ADDRESSES);
    assert_true(ip_is_v4(&end.addresses[0]));
    assert_false(ip_is_v4(&end.addresses[end.count - 1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_asked_for_in_order),
        cmocka_unit_test(a_search_domain_lends_a_dotted_name_only_listed_addresses),
        cmocka_unit_test(a_slow_name_is_awaited_while_the_cluster_is_asked),
        cmocka_unit_test(silence_ends_as_a_timeout),
        cmocka_unit_test(one_family_waits_briefly_for_the_other_and_is_then_soon_asked_again),
        cmocka_unit_test(many_addresses_of_one_family_leave_room_for_the_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
