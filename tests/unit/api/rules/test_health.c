#include "api/rules/health.h"
#include "tests/unit/unit.h"

#define TWENTY_GOOD "gggggggggggggggggggg"

TEST(test_the_newest_attempts_decide)
{
    assert_string_equal(health_state("", 0), "idle");
    assert_string_equal(health_state("g", 0), "healthy");
    assert_string_equal(health_state(TWENTY_GOOD "bbbbb", 0), "healthy");
    assert_string_equal(health_state("gggggggggggggggggggb", 0), "degraded");
    assert_string_equal(health_state("bbbb" TWENTY_GOOD, 0), "degraded");
    assert_string_equal(health_state("bbbbb" TWENTY_GOOD, 0), "failing");
    assert_string_equal(health_state("b", 0), "failing");
}

TEST(test_a_late_delivery_makes_it_degraded_at_best)
{
    assert_string_equal(health_state(TWENTY_GOOD, HEALTH_LATE_MS - 1), "healthy");
    assert_string_equal(health_state(TWENTY_GOOD, HEALTH_LATE_MS), "degraded");
    assert_string_equal(health_state("", HEALTH_LATE_MS), "degraded");
    assert_string_equal(health_state("bbbbb", HEALTH_LATE_MS), "failing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_newest_attempts_decide),
        cmocka_unit_test(test_a_late_delivery_makes_it_degraded_at_best),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
