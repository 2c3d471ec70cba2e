#include "common/rules/mask.h"
#include "tests/unit/expect.h"

/* `expected` has one asterisk for each run of them. */
static void expect_masked(const struct mask *mask, struct span answer, const char *expected)
{
    g_autoptr(GString) text = g_string_new_len(answer.data, (gssize)answer.size);
    mask_snippet(mask, text, MASK_MAX_SNIPPET);
    assert_int_equal(text->len, answer.size);
    while (g_string_replace(text, "**", "*", 0) > 0)
        continue;
    assert_string_equal(text->str, expected);
}

TEST(short_secrets_are_masked_only_whole)
{
    g_autoptr(mask_t) mask = mask_new();
    mask_add(mask, "abc");
    mask_add(mask, "p/ss1");
    expect_masked(mask, LITERAL("abc p/ss p/ss1 p%2Fss1 cC9zczE="), "abc p/ss * * *=");
}

TEST(parts_of_a_header_are_masked_alone)
{
    g_autoptr(mask_t) mask = mask_new();
    mask_add_header(mask, "Cookie", "lang=en; sid=x7Kp2");
    mask_add_header(mask, "Authorization", "basic YW5uOnMzc2Ft");
    mask_add_header(mask, "X-Empty", "");
    mask_add_header(mask, "X-Odd", "Basic ");
    mask_add_header(mask, "accept", "application/json");
    expect_masked(mask, LITERAL("ann with s3sam, x7Kp2 and YW5uOnMzc2Ft wants application/json"),
                  "ann with *, * and * wants application/json");
}

TEST(a_login_without_a_password_is_a_key)
{
    g_autoptr(mask_t) mask = mask_new();
    g_autoptr(url_t) url = url_parse("https://k3y42@example.com/hooks", NULL);
    mask_add_url(mask, url);
    expect_masked(mask, LITERAL("k3y42 at /hooks"), "* at /hooks");
}

TEST(text_beyond_ascii_is_masked_as_servers_read_it)
{
    g_autoptr(mask_t) mask = mask_new();
    mask_add(mask, "pä🔑wort");
    expect_masked(mask, LITERAL("<p\\u00e4\\ud83d\\udd11wort>"), "<*>");
    expect_masked(mask, LITERAL("<p&#228;&#x1F511;wort>"), "<*>");
    expect_masked(mask, LITERAL("<p\\u00c3\\u00a4\\u00f0\\u009f\\u0094\\u0091wort>"), "<*>");
}

TEST(line_breaks_and_wide_characters_hide_nothing)
{
    g_autoptr(mask_t) mask = mask_new();
    mask_add(mask, "0123456789");
    expect_masked(mask, LITERAL("<01234\r\n56789>"), "<*>");
    expect_masked(mask, LITERAL("<MDEyM\\nzQ1Njc4OQ==>"), "<*==>");
    expect_masked(mask,
                  LITERAL("<0\0"
                          "1\0"
                          "2\0"
                          "3\0"
                          "4\0"
                          "5\0"
                          "6\0"
                          "7>"),
                  "<*>");
}

TEST(a_secret_that_looks_escaped_is_masked_either_way)
{
    g_autoptr(mask_t) mask = mask_new();
    mask_add(mask, "a%41\\nb&lt;c");
    expect_masked(mask, LITERAL("a%41\\nb&lt;c a%2541%5Cnb%26lt%3Bc a%41\\\\nb&amp;lt;c"), "* * *");
}

TEST(all_of_a_long_secret_is_known)
{
    g_autoptr(GString) secret = g_string_new(NULL);
    for (int i = 1000; i < 2000; i++)
        g_string_append_printf(secret, "%d%%2F", i);
    g_autoptr(mask_t) mask = mask_new();
    mask_add(mask, secret->str);
    expect_masked(mask, LITERAL("<1000/1001/> <1998/1999/> <2000/2001/>"), "<*> <*> <2000/2001/>");
}

TEST(only_compression_blinds_it)
{
    assert_true(mask_is_blind_to("GZIP") && mask_is_blind_to("identity, br"));
    assert_false(mask_is_blind_to(NULL) || mask_is_blind_to("identity") ||
                 mask_is_blind_to("utf-8"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_secrets_are_masked_only_whole),
        cmocka_unit_test(parts_of_a_header_are_masked_alone),
        cmocka_unit_test(a_login_without_a_password_is_a_key),
        cmocka_unit_test(text_beyond_ascii_is_masked_as_servers_read_it),
        cmocka_unit_test(line_breaks_and_wide_characters_hide_nothing),
        cmocka_unit_test(a_secret_that_looks_escaped_is_masked_either_way),
        cmocka_unit_test(all_of_a_long_secret_is_known),
        cmocka_unit_test(only_compression_blinds_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
