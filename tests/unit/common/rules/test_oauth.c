#include "common/base/clock.h"
#include "common/rules/oauth.h"
#include "tests/unit/expect.h"

static int64_t usable_for(const char *expires_in)
{
    g_autofree char *answer =
        g_strdup_printf("{\"access_token\": \"t\", \"expires_in\": %s}", expires_in);
    struct oauth_grant grant;
    assert_true(oauth_read_grant(span_of_text(answer), &grant, NULL));
    g_free(grant.token);
    return grant.usable_for;
}

TEST(a_token_is_used_until_shortly_before_it_expires)
{
    assert_int_equal(usable_for("10"), 9 * SECOND_MS);
    assert_int_equal(usable_for("7200"), 119 * MINUTE_MS);
    assert_int_equal(usable_for("\"7200\""), 119 * MINUTE_MS);
    assert_int_equal(usable_for("null"), 59 * MINUTE_MS);
    assert_int_equal(usable_for("0"), 59 * MINUTE_MS);
    assert_int_equal(usable_for("1e400"), DAY_MS - MINUTE_MS);
}

TEST(an_answer_with_no_usable_token_says_why)
{
    static const char *const table[][2] = {
        {"", "not a JSON object"},
        {"{\"error\": \"invalid_scope\"}", "no access_token"},
        {"{\"access_token\": 5}", "printable ASCII"},
        {"{\"access_token\": \"\"}", "printable ASCII"},
        {"{\"access_token\": \"a\\u0000b\"}", "printable ASCII"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        GError *error = NULL;
        struct oauth_grant grant;
        assert_false(oauth_read_grant(span_of_text(table[i][0]), &grant, &error));
        expect_error(&error, table[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_is_used_until_shortly_before_it_expires),
        cmocka_unit_test(an_answer_with_no_usable_token_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
