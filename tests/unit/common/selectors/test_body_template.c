#include "common/selectors/body_template.h"

#include "common/json/document.h"
#include "tests/unit/expect.h"

#define BODY "{'s':'a\\'\\n\\u0000','n':1.50,'o':{'k': ['x']},'z':null,'t':'{{/n}}'}"

/* The tables write ' for ". */
static char *json_of(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

static GBytes *fill(const char *text, const char *body, GError **error)
{
    g_autofree char *json = json_of(text);
    g_autoptr(json_object) value = NULL;
    if (!json_document_parse(span_of_text(json), "template", &value, error))
        return NULL;
    g_autoptr(body_template_t) template =
        body_template_new(value, "template", SELECT_RECORD | SELECT_ID, error);
    if (!template)
        return NULL;
    g_autoptr(pointer_set_t) set = pointer_set_new();
    body_template_want(template, set);
    g_autofree char *bytes = json_of(body);
    struct event_parts event = {
        .body = json_body_of(span_of_text(bytes), set), .id = "e\"1", .key = LITERAL("\xff")};
    GBytes *result = body_template_fill(template, &event, error);
    json_body_clear(&event.body);
    return result;
}

static void expect_result(const char *text, const char *body, const char *expected)
{
    g_autoptr(GBytes) result = fill(text, body, NULL);
    g_autofree char *json = json_of(expected);
    expect_span(span_of_bytes(result), json);
}

static void expect_refusal(const char *text, const char *body, const char *words)
{
    GError *error = NULL;
    assert_null(fill(text, body, &error));
    expect_error(&error, words);
}

TEST(selectors_become_values_or_text)
{
    static const char *const table[][2] = {
        {"{ 'a' : [1.0, 123456789012345678901, -0, null, {}, ''] }",
         "{'a':[1.0,123456789012345678901,-0,null,{},'']}"},
        {"['{{/s}}','{{ /n }}','{{/o}}','{{/z}}']", "['a\\'\\n\\u0000',1.50,{'k': ['x']},null]"},
        {"'<{{/s}}|{{/n}}|{{/o}}|{{/z}}>'", "'<a\\'\\n\\u0000|1.50|{\\'k\\': [\\'x\\']}|null>'"},
        {"['{{/none}}','<{{/none}}>','{{topic}}']", "[null,'<>',null]"},
        {"['{{id}}','\\'{{id}}','{{key}}']", "['e\\'1','\\'e\\'1','\xef\xbf\xbd']"},
        {"'{{/t}} {a} {{{{/n}}'", "'{{/n}} {a} {{/n}}'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_result(table[i][0], BODY, table[i][1]);
    expect_result("{'a':'{{/a}}','b':'x{{/a}}'}", "not JSON", "{'a':null,'b':'x'}");
}

TEST(a_mistake_is_named_with_its_place)
{
    expect_refusal("{'a':[0,{'b c':'{{/x'}]}", "", "template.a[1][\"b c\"] has a {{ that no }}");
    expect_refusal("{'a':'{{data.id}}'}", "", "template.a has {data.id}, which is no selector");
    expect_refusal("{'{{/a}}':1}", "", "only values take selectors");
    expect_refusal("['\\u0000']", "", "template[0] must not hold");
    expect_refusal("[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]", "", "more than 16 deep");
    expect_result("[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]", "", "[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]");
}

TEST(a_template_has_limits)
{
    g_autoptr(GString) many = g_string_new("[");
    for (int i = 0; i < BODY_TEMPLATE_MAX_SELECTORS; i++)
        g_string_append(many, "'{{id}}',");
    expect_refusal(g_string_append(many, "'{{id}}']")->str, "", "more than 256 selectors");
    g_autofree char *long_one = g_strdup_printf("'%*s'", BODY_TEMPLATE_MAX_BYTES - 1, "");
    expect_refusal(long_one, "", "limit of 16384 bytes");
}

TEST(a_result_may_be_one_mebibyte_and_no_more)
{
    g_autofree char *body = g_strdup_printf("['%*s']", BODY_TEMPLATE_MAX_RESULT_BYTES / 2 - 1, "");
    g_autoptr(GBytes) result = fill("'{{/0}}{{/0}}'", body, NULL);
    assert_int_equal(g_bytes_get_size(result), BODY_TEMPLATE_MAX_RESULT_BYTES);
    expect_refusal("'{{/0}}{{/0}}!'", body, "over the limit of 1 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selectors_become_values_or_text),
        cmocka_unit_test(a_mistake_is_named_with_its_place),
        cmocka_unit_test(a_template_has_limits),
        cmocka_unit_test(a_result_may_be_one_mebibyte_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
