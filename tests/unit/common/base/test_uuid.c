#include "common/base/uuid.h"

#include "tests/unit/expect.h"

#define INSTANT INT64_C(1700000000123)

TEST(an_id_is_version_7_and_sorts_by_its_instant)
{
    struct uuid id = uuid_random(INSTANT);
    struct uuid other = uuid_random(INSTANT);
    struct uuid floor = uuid_floor(INSTANT);
    struct uuid next = uuid_floor(INSTANT + 1);
    assert_false(uuid_equal(&id, &other));
    assert_int_equal(uuid_instant(&id), INSTANT);
    assert_int_equal(uuid_format(&id).text[14], '7');
    assert_non_null(strchr("89ab", uuid_format(&id).text[19]));
    assert_true(memcmp(&floor, &id, sizeof id) < 0 && memcmp(&id, &next, sizeof id) < 0);
}

TEST(an_instant_out_of_range_is_clamped)
{
    struct uuid lowest = uuid_floor(-1);
    struct uuid highest = uuid_floor(INT64_MAX);
    assert_string_equal(uuid_format(&lowest).text, "00000000-0000-0000-0000-000000000000");
    assert_string_equal(uuid_format(&highest).text, "ffffffff-ffff-0000-0000-000000000000");
}

TEST(only_the_hyphenated_form_and_16_bytes_are_read)
{
    struct uuid id;
    assert_true(uuid_parse("018BCFE5-6800-79b2-9856-e1c150ca834c", &id));
    assert_string_equal(uuid_format(&id).text, "018bcfe5-6800-79b2-9856-e1c150ca834c");
    assert_false(uuid_parse("018bcfe5680079b29856e1c150ca834c", &id));
    assert_false(uuid_parse("018bcfe5-6800-79b2-9856-e1c150ca834", &id));
    assert_false(uuid_parse("018bcfe5-6800-79b2-9856-e1c150ca834c0", &id));
    assert_false(uuid_parse("018bcfe5-6800-79b2-9856-e1c150ca834g", &id));
    assert_false(uuid_from_bytes(LITERAL("fifteen bytes.."), &id));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_is_version_7_and_sorts_by_its_instant),
        cmocka_unit_test(an_instant_out_of_range_is_clamped),
        cmocka_unit_test(only_the_hyphenated_form_and_16_bytes_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
