#include "cli/transfer/cells.h"
#include "tests/unit/expect.h"

/* `expected` is JSON, or NULL for a refusal. */
static void expect_read(enum field_form form, const char *text, bool has_decimal_comma,
                        const char *expected)
{
    g_autoptr(json_object) value = cell_parse(form, text, has_decimal_comma, NULL);
    assert_string_equal(value ? json_text(value) : "refused", expected ? expected : "refused");
}

TEST(a_number_that_could_be_read_two_ways_is_refused)
{
    expect_read(FORM_NUMBER, "1,000", false, NULL);
    expect_read(FORM_NUMBER, "1,000", true, NULL);
    expect_read(FORM_NUMBER, "1.000", true, NULL);
    expect_read(FORM_NUMBER, "1,000,000", false, NULL);
    expect_read(FORM_NUMBER, "1.125", false, "1.125");
    expect_read(FORM_NUMBER, "0,125", true, "0.125");
    expect_read(FORM_INTEGER, " 15 ", true, "15");
}

TEST(a_list_has_commas_or_lines_or_is_json)
{
    expect_read(FORM_LIST, "a, b\r\nc,", false, "[\"a\",\"b\",\"c\"]");
    expect_read(FORM_LIST, "[\"a;b\"]", false, "[\"a;b\"]");
    expect_read(FORM_LIST, "a;b", false, NULL);
}

TEST(any_text_comes_back_from_its_guard)
{
    const char *const texts[] = {"=1", "'=1", "''-1", " @a", "'a", "'", "=\"007\"", "a=b", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *guarded = cell_guard(texts[i]);
        g_autofree char *again = cell_unguard(guarded);
        assert_string_equal(again, texts[i]);
        assert_true(!*guarded || !strchr("=+-@ ", *guarded));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_that_could_be_read_two_ways_is_refused),
        cmocka_unit_test(a_list_has_commas_or_lines_or_is_json),
        cmocka_unit_test(any_text_comes_back_from_its_guard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
