#include "common/json/value.h"

#include "tests/unit/expect.h"

TEST(numbers_are_ordered_by_their_exact_values)
{
    /* Each row is one value in several spellings, and is less than the next. */
    static const char *const rows[][5] = {
        {"-1e400"},
        {"-9007199254740993"},
        {"-9007199254740992", "-9.007199254740992e15"},
        {"-0.5", "-5E-1"},
        {"0", "-0", "0.000", "0e99", "-0.0E-7"},
        {"1e-400"},
        {"0.01", "1e-2", "0.00100e+1"},
        {"0.1"},
        {"0.10000000000000000001"},
        {"1", "1.0", "10e-1", "0.1E1", "1e0000000000000000000000"},
        {"9.99"},
        {"10", "1e1", "10.00"},
        {"100.01"},
        {"9007199254740992"},
        {"9007199254740993", "90071992547409930e-1"},
        {"1e999999999999999998"},
        {"1e999999999999999999"},
        {"1e99999999999999999999999"},
    };
    for (int a = 0; a < (int)G_N_ELEMENTS(rows) * 5; a++) {
        for (int b = 0; b < (int)G_N_ELEMENTS(rows) * 5; b++) {
            const char *left = rows[a / 5][a % 5];
            const char *right = rows[b / 5][b % 5];
            if (!left || !right)
                continue;
            int order = json_number_compare(span_of_text(left), span_of_text(right));
            if (CLAMP(order, -1, 1) != CLAMP(a / 5 - b / 5, -1, 1))
                fail_msg("%s against %s gave %d", left, right, order);
        }
    }
}

TEST(an_array_is_split_into_its_items_as_written)
{
    struct span array = LITERAL("[ {\"a\": [1]} ,\"],\",\n1.0,[[]]]");
    g_autoptr(GArray) items = json_array_items(array, 4);
    assert_int_equal(items->len, 4);
    const char *const expected[] = {"{\"a\": [1]}", "\"],\"", "1.0", "[[]]"};
    for (guint i = 0; i < items->len; i++)
        expect_span(g_array_index(items, struct span, i), expected[i]);
    assert_null(json_array_items(array, 3));
}

TEST(any_bytes_make_a_valid_string)
{
    g_autoptr(GString) out = g_string_new(NULL);
    json_append_string(out, LITERAL("\0a/\"\\\n\xff\0"));
    json_append_string(out, span_of(NULL, 0));
    assert_string_equal(out->str, "\"\\u0000a/\\\"\\\\\\n\xef\xbf\xbd\\u0000\"\"\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_ordered_by_their_exact_values),
        cmocka_unit_test(an_array_is_split_into_its_items_as_written),
        cmocka_unit_test(any_bytes_make_a_valid_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
