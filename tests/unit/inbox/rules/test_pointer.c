#include "inbox/rules/pointer.h"

#include "tests/unit/expect.h"

#define UNUSABLE NULL

TEST(a_pointer_finds_its_value)
{
    static const struct {
        const char *pointer, *document, *name;
    } table[] = {
        {"/id", "{\"a\":{\"id\":1},\"id\":\"x\",\"b\":[{\"id\":2}]}", "x"},
        {"/a/b", "{\"b\":1,\"a\":{\"c\":{\"b\":2},\"b\":3},\"c\":{\"b\":4}}", "3"},
        {"/a/1/b", "{\"a\":[{\"b\":1},{\"b\":2},{\"b\":3}]}", "2"},
        {"/1/0", "[[1,2],[3,4]]", "3"},
        {"/0", "{\"0\":1.50e+3}", "1.50e+3"},
        {"/a~1b/~0/", "{\"a/b\":{\"~\":{\"\":\"\\u00e9\"}}}", "é"},
        {"/id", "{\"id\":1,\"\\u0069d\":2}", "2"},
        {"/a/b", "{\"a\":{\"b\":1},\"a\":{}}", ""},
        {"/a/b", "{\"a\":1,\"c\":{\"b\":2}}", ""},
        {"/01", "[1,2]", ""},
        {"/id", "{\"id\":null}", ""},
        {"/id", "{\"id\":\"\"}", ""},
        {"/id", "7", ""},
        {"/id", "{\"id\":true}", UNUSABLE},
        {"/id", "{\"id\":[\"x\"]}", UNUSABLE},
        {"/id", "{\"id\":\"a\\ud800b\"}", UNUSABLE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree struct pointer *pointer = pointer_parse(table[i].pointer, NULL);
        struct pointer_target target = {.pointer = pointer};
        assert_true(pointers_read(span_of_text(table[i].document), &target, 1, NULL));
        assert_string_equal(target.name, table[i].name ? table[i].name : "");
        assert_int_equal(target.unusable, table[i].name == UNUSABLE);
    }
}

TEST(only_one_whole_json_document_is_read)
{
    static const char *const bad[] = {" ",       "{",     "{}{}", "{} \"a",
                                      "{} tru",  "{} 1",  "{}\\", "[1,]",
                                      "{'a':1}", "[NaN]", "{\f}", "\"\xc0\x80\""};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        assert_false(pointers_read(span_of_text(bad[i]), NULL, 0, &error));
        expect_error(&error, "the body is not");
    }
}

TEST(a_bad_pointer_says_why)
{
    GError *error = NULL;
    assert_null(pointer_parse("data.id", &error));
    expect_error(&error, "such as /data/id");
    assert_null(pointer_parse("/a~", &error));
    expect_error(&error, "~0");
    assert_null(pointer_parse("/////////////////", &error));
    expect_error(&error, "16 steps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointer_finds_its_value),
        cmocka_unit_test(only_one_whole_json_document_is_read),
        cmocka_unit_test(a_bad_pointer_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
