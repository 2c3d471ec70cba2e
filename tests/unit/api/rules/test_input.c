/* Reading a request, and saying what is wrong with it. */
#include "api/rules/input.h"
#include "api/rules/token.h"
#include "tests/unit/expect.h"

static void expect_unreadable(struct span body, int status, const char *words)
{
    GError *error = NULL;
    assert_null(input_parse(body, &error));
    assert_int_equal(refusal_status(error), status);
    expect_error(&error, words);
}

TEST(a_body_is_one_strict_object)
{
    g_autoptr(json_object) empty = input_parse(LITERAL(""), NULL);
    assert_string_equal(json_text(empty), "{}");
    g_autoptr(json_object) marked = input_parse(LITERAL("\xef\xbb\xbf{\"a\":1}"), NULL);
    assert_string_equal(json_text(marked), "{\"a\":1}");
    expect_unreadable(LITERAL("[]"), 400, "must be a JSON object");
    expect_unreadable(LITERAL("{\"a\":NaN}"), 400, "not valid JSON");
    expect_unreadable(LITERAL("{\"a\\u0000b\":1}"), 400, "holds a NUL");
    expect_unreadable(LITERAL("{\"a\":1,\"a\":2}"), 400, "\"a\" is given twice");
    g_autofree char *large = g_strnfill(INPUT_MAX_BYTES + 1, ' ');
    expect_unreadable(span_of_text(large), 413, "the limit is 65536");
}

TEST(a_problem_names_the_member)
{
    g_autoptr(json_object) body = input_parse(LITERAL("{\"n\":1.5,\"none\":null}"), NULL);
    int number = 7;
    g_autoptr(GError) error = NULL;
    assert_true(input_int(body, "none", 1, 9, &number, &error));
    assert_false(input_int(body, "n", 1, 9, &number, &error));
    assert_int_equal(number, 7);
    g_autoptr(json_object) problem = refusal_document(error);
    assert_string_equal(json_get_text(problem, "field"), "n");
    assert_string_equal(json_get_text(problem, "detail"), "n: must be a whole number from 1 to 9");
}

TEST(a_problem_keeps_an_internal_cause_to_itself)
{
    g_autoptr(GError) error = NULL;
    error_report(&error, ERROR_UNAVAILABLE, "db.internal refused us");
    g_autoptr(json_object) problem = refusal_document(error);
    assert_string_equal(json_get_text(problem, "status"), "503");
    assert_null(strstr(json_text(problem), "db.internal"));
}

TEST(only_a_bearer_token_is_read)
{
    assert_string_equal(token_of_header("bearer  abc"), "abc");
    assert_null(token_of_header("Basic abc"));
    assert_null(token_of_header(NULL));
    assert_true(token_equal("abc", "abc"));
    assert_false(token_equal("abc", "abcd"));
}

TEST(numbers_keep_their_spelling)
{
    const char *text = "{\"a\":9223372036854775807,\"b\":9223372036854775808,\"c\":12.50}";
    g_autoptr(json_object) body = input_parse(span_of_text(text), NULL);
    assert_string_equal(json_text(body), text);
    assert_true(json_object_is_type(input_member(body, "a"), json_type_int));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_is_one_strict_object),
        cmocka_unit_test(numbers_keep_their_spelling),
        cmocka_unit_test(a_problem_names_the_member),
        cmocka_unit_test(a_problem_keeps_an_internal_cause_to_itself),
        cmocka_unit_test(only_a_bearer_token_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
