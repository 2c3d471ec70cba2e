/* Documents are written with ' for ". */
#include "common/json/pointer_set.h"

#include "tests/unit/expect.h"

#define ABSENT NULL

static char *quoted(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

static const struct pointer *wanted(struct pointer_set *set, GPtrArray *owner, const char *text)
{
    struct pointer *pointer = pointer_parse(text, NULL);
    g_ptr_array_add(owner, pointer);
    pointer_set_add(set, pointer);
    return pointer;
}

static const struct {
    const char *pointer, *document, *source, *text;
} cases[] = {
    {"/id", "{'a':{'id':1},'id':'x','b':[{'id':2}]}", "'x'", "x"},
    {"/a/b", "{'b':1,'a':{'c':{'b':2},'b':3},'c':{'b':4}}", "3", "3"},
    {"/a/1/b", "{'a':[{'b':1},{'b':2},{'b':3}]}", "2", "2"},
    {"/1/0", "[[1,2],[3,4]]", "3", "3"},
    {"/0", "{'0':1.50e+3}", "1.50e+3", "1.50e+3"},
    {"/a~1b/~0/", "{'a/b':{'~':{'':'\\u00e9'}}}", "'\\u00e9'", "é"},
    {"/id", "{'id':1,'\\u0069d':2}", "2", "2"},
    {"/a", "{ 'a' :\r\n{ 'b' : [ 1 , '}' ] } , 'c':0}", "{ 'b' : [ 1 , '}' ] }",
     "{ 'b' : [ 1 , '}' ] }"},
    {"/1", "[{},[ ],true]", "[ ]", "[ ]"},
    {"", "\xef\xbb\xbf [1] \n", "[1]", "[1]"},
    {"", " -0", "-0", "-0"},
    {"/id", "{'id':null}", "null", "null"},
    {"/id", "{'id':''}", "''", ""},
    {"/id", "{'x':'\\ud83d','id':'a\\ud800b'}", "'a\\ud800b'", "a\xed\xb0\x80\x62"},
    {"/a/b", "{'a':{'b':1},'a':{}}", ABSENT, ABSENT},
    {"/a/b", "{'a':{'b':1},'a':2}", ABSENT, ABSENT},
    {"/a/1/b", "{'a':[0,{'b':1}],'a':[]}", ABSENT, ABSENT},
    {"/a/b", "{'a':1,'c':{'b':2}}", ABSENT, ABSENT},
    {"/01", "[1,2]", ABSENT, ABSENT},
    {"/id", "7", ABSENT, ABSENT},
    {"/id", "{'id':1", ABSENT, ABSENT},
    {"/id", "id=1", ABSENT, ABSENT},
};

static void expect_case(size_t i, const struct pointer_set *set, const struct pointer *pointer)
{
    g_autofree char *document = quoted(cases[i].document);
    g_auto(json_body_t) body = json_body_of(span_of_text(document), set);
    struct json_value value = json_body_get(&body, pointer);
    assert_int_equal(value.kind == JSON_ABSENT, cases[i].source == ABSENT);
    if (cases[i].source == ABSENT)
        return;
    g_autofree char *source = quoted(cases[i].source);
    g_autofree char *text = quoted(cases[i].text);
    expect_span(value.source, source);
    expect_span(value.text, text);
    assert_ptr_equal(value.source.data, g_strrstr(document, source));
}

TEST(a_pointer_finds_its_exact_bytes_alone_or_among_others)
{
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(pointer_set_t) all = pointer_set_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(pointer_set_t) alone = pointer_set_new();
        expect_case(i, alone, wanted(alone, owner, cases[i].pointer));
        pointer_set_add(all, owner->pdata[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_case(i, all, owner->pdata[i]);
}

TEST(a_body_is_scanned_only_once)
{
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(pointer_set_t) set = pointer_set_new();
    const struct pointer *a = wanted(set, owner, "/a");
    const struct pointer *b = wanted(set, owner, "/b");
    char document[] = "{\"a\":1,\"b\":2}";
    g_auto(json_body_t) body = json_body_of(span_of_text(document), set);
    expect_span(json_body_get(&body, a).text, "1");
    document[0] = '!';
    expect_span(json_body_get(&body, b).text, "2");
}

TEST(the_deepest_pointer_reaches_into_a_body_of_any_depth)
{
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(pointer_set_t) set = pointer_set_new();
    const struct pointer *deepest = wanted(set, owner, "/0/0/0/0/0/0/0/0/0/0/0/0/0/0/0/0");
    size_t depth = 100000;
    g_autofree char *document = g_strnfill(2 * depth, ']');
    memset(document, '[', depth);
    g_auto(json_body_t) body = json_body_of(span_of_text(document), set);
    assert_int_equal(json_body_get(&body, deepest).source.size, 2 * (depth - POINTER_MAX_DEPTH));
}

TEST(only_one_whole_json_document_is_read)
{
    static const char *const bad[] = {" ",       "{",     "{}{}", "{} \"a",
                                      "{} tru",  "{} 1",  "{}\\", "[1,]",
                                      "{'a':1}", "[NaN]", "{\f}", "\"\xc0\x80\""};
    g_autoptr(pointer_set_t) set = pointer_set_new();
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        g_auto(json_body_t) body = json_body_of(span_of_text(bad[i]), set);
        assert_false(json_body_check(&body, &error));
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
        cmocka_unit_test(a_pointer_finds_its_exact_bytes_alone_or_among_others),
        cmocka_unit_test(a_body_is_scanned_only_once),
        cmocka_unit_test(the_deepest_pointer_reaches_into_a_body_of_any_depth),
        cmocka_unit_test(only_one_whole_json_document_is_read),
        cmocka_unit_test(a_bad_pointer_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
