#include "common/base/clock.h"

#include "tests/unit/expect.h"

TEST(times_are_read_with_any_offset_and_written_in_utc)
{
    static const char *const table[][2] = {
        {"2024-02-29T09:00:00Z", "2024-02-29T09:00:00.000Z"},
        {"2024-01-01t01:00:00.123999+05:30", "2023-12-31T19:30:00.123Z"},
        {"2024-01-01 00:00:00.5z", "2024-01-01T00:00:00.500Z"},
        {"2024-01-01T00:00:01.001Z", "2024-01-01T00:00:01.001Z"},
        {"1969-12-31T23:59:59.999Z", "1969-12-31T23:59:59.999Z"},
        {"9999-12-31T23:59:59.999Z", "9999-12-31T23:59:59.999Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        int64_t instant = 0;
        assert_true(time_parse(table[i][0], &instant, NULL));
        assert_string_equal(time_format(instant).text, table[i][1]);
    }
}

TEST(every_millisecond_of_a_minute_survives_a_round_trip)
{
    for (int64_t instant = 0; instant < MINUTE_MS; instant++) {
        int64_t read = -1;
        assert_true(time_parse(time_format(instant).text, &read, NULL));
        assert_int_equal(read, instant);
    }
}

TEST(an_ambiguous_or_impossible_time_is_refused)
{
    static const char *const bad[] = {"",
                                      "2024-01-01",
                                      "2024-01-01T00:00:00",
                                      "2023-02-29T00:00:00Z",
                                      "1700000000",
                                      "2024-01-01T00:00:00Zx",
                                      "9999-12-31T23:59:59-01:00",
                                      "0001-01-01T00:00:00+01:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        int64_t instant = 0;
        assert_false(time_parse(bad[i], &instant, &error));
        expect_error(&error, "RFC 3339");
    }
}

TEST(durations_need_a_whole_number_and_a_unit)
{
    static const struct {
        const char *text;
        int64_t length;
    } table[] = {
        {"1ms", 1}, {"10s", 10000}, {"2m", 120000}, {"1h", 3600000}, {"3650d", 315360000000},
        {"", 0},    {"10", 0},      {"0s", 0},      {"-1s", 0},      {"1.5s", 0},
        {"1 s", 0}, {"1h1m", 0},    {"3651d", 0},   {"s", 0},        {"99999999999999999999ms", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        int64_t length = 0;
        assert_int_equal(duration_parse(table[i].text, &length, NULL), table[i].length > 0);
        assert_int_equal(length, table[i].length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_with_any_offset_and_written_in_utc),
        cmocka_unit_test(every_millisecond_of_a_minute_survives_a_round_trip),
        cmocka_unit_test(an_ambiguous_or_impossible_time_is_refused),
        cmocka_unit_test(durations_need_a_whole_number_and_a_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
