#include "common/json/scanner.h"

#include "tests/unit/expect.h"

/* Lists each token with its depth. It skips arrays, and stops at false. */
static enum json_step list(void *out, const struct json_token *token)
{
    g_string_append_printf(out, "%zu%.*s ", token->depth, (int)token->source.size,
                           token->source.data);
    if (span_equal(token->source, LITERAL("false")))
        return JSON_STOP;
    return token->kind == JSON_ARRAY ? JSON_SKIP : JSON_GO_ON;
}

TEST(each_token_comes_with_its_exact_bytes_and_depth)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct json_fault fault;
    assert_true(
        json_scan(LITERAL(" {\"\\u0061\" :\t-1.0E2 ,\"b\":[1,{\"c\":[]}] , \":\":{\"\":null}}\n"),
                  4, list, out, &fault));
    assert_string_equal(out->str,
                        "0{ 1\"\\u0061\" 1-1.0E2 1\"b\" 1[ 1] 1\":\" 1{ 2\"\" 2null 1} 0} ");
}

TEST(a_fault_has_its_kind_and_place)
{
    static const struct {
        const char *text;
        enum json_fault_kind kind;
        size_t byte;
    } table[] = {
        {"", JSON_UNFINISHED, 0},
        {"[1", JSON_UNFINISHED, 2},
        {"\"a", JSON_UNFINISHED, 2},
        {"1.", JSON_UNFINISHED, 2},
        {"1 2", JSON_TRAILING_TEXT, 3},
        {"01", JSON_TRAILING_TEXT, 2},
        {"\xef\xbb\xbf[] \"", JSON_TRAILING_TEXT, 7},
        {"[1,]", JSON_BAD_SYNTAX, 4},
        {"[\"\xc0\xaf\"]", JSON_NOT_UTF8, 3},
        {"[\v]", JSON_CONTROL_CHARACTER, 2},
        {"[[[]]]", JSON_TOO_DEEP, 3},
        {"{\"a\":false}", JSON_STOPPED, 10},
        {"false", JSON_STOPPED, 5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        struct json_fault fault;
        assert_false(json_scan(span_of_text(table[i].text), 2, list, out, &fault));
        assert_int_equal(fault.kind, table[i].kind);
        assert_int_equal(fault.byte, table[i].byte);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_token_comes_with_its_exact_bytes_and_depth),
        cmocka_unit_test(a_fault_has_its_kind_and_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
