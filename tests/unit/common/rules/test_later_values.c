/* Release 0.1 sends a batch of results to the dead topic for one value that it does not know. */
#include "common/rules/delivery.h"
#include "common/rules/names.h"
#include "tests/unit/unit.h"

TEST(a_newer_value_travels_beside_one_that_the_release_knows)
{
    Hookfleet__V1__Attempt attempt = HOOKFLEET__V1__ATTEMPT__INIT;
    Hookfleet__V1__Result result = HOOKFLEET__V1__RESULT__INIT;
    result.reason = REASON(OVERSIZED);
    result.attempt = &attempt;
    attempt.error = ATTEMPT_ERROR(TOKEN);
    result_stow_later_values(&result);
    uint8_t packed[16];
    assert_int_equal(hookfleet__v1__result__pack(&result, packed), 10);
    assert_memory_equal(packed, "\x40\x05\x5a\x04\x20\x03\x38\x06\x78\x08", 10);

    result_take_later_values(&result);
    assert_int_equal(result.reason, REASON(OVERSIZED));
    assert_int_equal(attempt.error, ATTEMPT_ERROR(TOKEN));
}

TEST(a_value_of_a_later_release_gives_way_to_the_older_one)
{
    Hookfleet__V1__Result result = HOOKFLEET__V1__RESULT__INIT;
    result.reason = REASON(REFUSED);
    result.later_reason = REASON(OVERSIZED) + 7;
    result_take_later_values(&result);
    assert_int_equal(result.reason, REASON(REFUSED));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newer_value_travels_beside_one_that_the_release_knows),
        cmocka_unit_test(a_value_of_a_later_release_gives_way_to_the_older_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
