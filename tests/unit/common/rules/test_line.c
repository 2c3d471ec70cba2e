#include "common/rules/line.h"
#include "tests/unit/unit.h"

#define KAFKA_KEY 77

static const struct uuid delivery = {{1}};

static int64_t line_of(const char *order_key, const char *body, int64_t key_hash)
{
    g_autoptr(selector_t) selector =
        order_key ? selector_parse(order_key, SELECT_RECORD | SELECT_NAMES, NULL) : NULL;
    struct webhook webhook = {.ordering = ORDERING_KEY, .order_key = selector};
    struct event_parts event = {.body = json_body_of(span_of_text(body), NULL), .type = "a"};
    return line_choose(&webhook, &event, key_hash, &delivery);
}

TEST(hashes_are_stored_and_so_never_change)
{
    assert_int_equal(line_hash(span_of_text("a")), UINT64_C(0xaf63dc4c8601ec8c));
    assert_int_equal(line_hash(span_of_text("")), 0);
    assert_int_equal(line_hash(span_of_text(NULL)), 0);
}

TEST(the_selector_takes_the_kafka_keys_place)
{
    int64_t seven = line_hash(span_of_text("7"));
    assert_int_equal(line_of(NULL, "{}", KAFKA_KEY), KAFKA_KEY);
    assert_int_equal(line_of("{key}", "{}", KAFKA_KEY), KAFKA_KEY);
    assert_int_equal(line_of("{/id}", "{\"id\": 7}", KAFKA_KEY), seven);
    assert_int_equal(line_of("{/id}", "{\"id\": \"\\u0037\"}", KAFKA_KEY), seven);
    assert_int_equal(line_of("{type}", "{}", KAFKA_KEY), line_hash(span_of_text("a")));
}

TEST(an_event_with_no_key_stands_alone)
{
    int64_t alone = line_hash(span_of(&delivery, sizeof delivery));
    assert_int_equal(line_of(NULL, "{}", 0), alone);
    const char *const bodies[] = {"{}", "{\"id\": null}", "{\"id\": \"\"}", "not JSON"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        assert_int_equal(line_of("{/id}", bodies[i], KAFKA_KEY), alone);
}

TEST(events_whose_headers_are_unknown_share_a_line)
{
    assert_int_equal(line_of("{header:tenant}", "{}", KAFKA_KEY), LINE_OF_ALL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_are_stored_and_so_never_change),
        cmocka_unit_test(the_selector_takes_the_kafka_keys_place),
        cmocka_unit_test(an_event_with_no_key_stands_alone),
        cmocka_unit_test(events_whose_headers_are_unknown_share_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
