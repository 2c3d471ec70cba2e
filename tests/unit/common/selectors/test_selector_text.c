#include "common/selectors/selector_text.h"

#include "common/base/text.h"
#include "tests/unit/expect.h"

#define ALL (SELECT_RECORD | SELECT_NAMES)
#define BODY \
    "{\"s\":\"a\\nb\",\"n\":1.50,\"o\":{\"k\": [true]},\"z\":null,\"e\":\"\",\"a b\":\"é\"}"

static struct span header(void *context G_GNUC_UNUSED, const char *name)
{
    return span_of_text(g_ascii_strcasecmp(name, "action") == 0 ? "paid" : NULL);
}

static struct event_parts event_of(const char *body, const struct pointer_set *set)
{
    return (struct event_parts){.body = json_body_of(span_of_text(body), set),
                                .header = header,
                                .key = LITERAL("K"),
                                .topic = "T",
                                .id = "I",
                                .type = "Y"};
}

static void expect_filled(const char *text, enum braces braces, const char *body,
                          const char *expected)
{
    g_autoptr(selector_text_t) parsed = selector_text_parse(text, braces, ALL, NULL);
    assert_non_null(parsed);
    g_autoptr(pointer_set_t) set = pointer_set_new();
    selector_text_want(parsed, set);
    struct event_parts event = event_of(body, set);
    g_autoptr(GString) out = g_string_new(NULL);
    assert_true(selector_text_fill(parsed, &event, strlen(expected), out, NULL));
    assert_string_equal(out->str, expected);
    if (*expected)
        assert_false(selector_text_fill(parsed, &event, 2 * strlen(expected) - 1, out, NULL));
    json_body_clear(&event.body);
}

TEST(a_selector_gives_a_strings_text_and_other_values_as_written)
{
    static const char *const table[][2] = {
        {"", ""},
        {"plain", "plain"},
        {"{/s}", "a\nb"},
        {"{/n} {/o} {/o/k/0} {/z}", "1.50 {\"k\": [true]} true null"},
        {"order.{header:Action}", "order.paid"},
        {"{key}{topic}{id}{type}", "KTIY"},
        {"{ /a b }{header: action}", "épaid"},
        {"<{/missing}{header:missing}{account}>", "<>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_filled(table[i][0], SINGLE_BRACES, BODY, table[i][1]);
    expect_filled("{/s}-{key}", SINGLE_BRACES, "{\"s\":1,", "-K");
}

TEST(in_a_template_only_doubled_braces_select)
{
    static const char *const table[][2] = {
        {"Paid: {{/n}}", "Paid: 1.50"}, {"{/n} {{ id }} }}", "{/n} I }}"}, {"{{{/n}}}", "{1.50}"},
        {"{{{{name}}", "{{name}}"},     {"{{{{{{/n}}}}", "{{1.50}}"},      {"{", "{"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        expect_filled(table[i][0], DOUBLE_BRACES, BODY, table[i][1]);
}

TEST(a_text_that_is_one_selector_keeps_the_values_kind)
{
    g_autoptr(selector_text_t) one = selector_text_parse("{{/o}}", DOUBLE_BRACES, ALL, NULL);
    g_autoptr(selector_text_t) more = selector_text_parse("{{/o}} ", DOUBLE_BRACES, ALL, NULL);
    assert_null(selector_text_single(more));
    g_autoptr(pointer_set_t) set = pointer_set_new();
    selector_text_want(one, set);
    struct event_parts event = event_of(BODY, set);
    assert_int_equal(selector_get(selector_text_single(one), &event).kind, JSON_OBJECT);
    json_body_clear(&event.body);
}

TEST(a_name_needs_every_selector_and_printable_text)
{
    static const char *const table[][3] = {
        {"{/n}.{/e}{key}", BODY, NULL},
        {"a{/missing}", BODY, "the id needs {/missing}, which is missing"},
        {"{header:x}", BODY, "the id needs {header:x}, which is missing"},
        {"{/z}", BODY, "the id needs {/z}, which is null"},
        {"{/n}", "n=1", "the id needs {/n}, but the body is not valid JSON"},
        {"{/e}", BODY, "the id, made from {/e}, is not 1 to 255 bytes of printable text"},
        {"{/s}", BODY, "printable"},
        {"{/s}", "{\"s\":\"a\\u0000\"}", "printable"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(selector_text_t) text =
            selector_text_parse(table[i][0], SINGLE_BRACES, ALL, NULL);
        g_autoptr(pointer_set_t) set = pointer_set_new();
        selector_text_want(text, set);
        struct event_parts event = event_of(table[i][1], set);
        char name[NAME_MAX_BYTES + 1] = "";
        GError *error = NULL;
        assert_int_equal(selector_text_name(text, &event, "the id", name, &error), !table[i][2]);
        if (table[i][2])
            expect_error(&error, table[i][2]);
        assert_string_equal(name, table[i][2] ? "" : "1.50.K");
        json_body_clear(&event.body);
    }
}

TEST(a_mistake_in_a_text_is_named)
{
    g_autoptr(GString) many = g_string_new(NULL);
    for (int i = 0; i <= SELECTOR_TEXT_MAX_SELECTORS; i++)
        g_string_append(many, "{key}");
    const char *const table[][2] = {
        {"{data.id}", "has {data.id}, which is no selector; here the selectors are {/a/pointer}, "
                      "{header:NAME}, {key}, {topic}"},
        {"{id}", "has {id}, which is not known at this point"},
        {"{{/a}}", "single braces here"},
        {"{/a", "has a { that no } closes"},
        {"{/a{key}", "has a { that no } closes"},
        {"/a}", "has a } that no { opens"},
        {"{}", "an empty selector"},
        {"{header:}", "names no header"},
        {"{/a~2}", "has {/a~2}, which must write ~ as ~0"},
        {"{/a\001b}", "printable"},
        {many->str, "more than 64 selectors"},
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        assert_null(selector_text_parse(table[i][0], SINGLE_BRACES, SELECT_RECORD, &error));
        expect_error(&error, table[i][1]);
    }
    assert_null(selector_text_parse("{{/a}", DOUBLE_BRACES, ALL, &error));
    expect_error(&error, "has a {{ that no }} closes");
}

TEST(a_lone_selector_may_go_without_braces)
{
    static const char *const same[] = {"{/data/id}", "/data/id", " { /data/id }\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
        g_autoptr(selector_t) selector = selector_parse(same[i], ALL, NULL);
        assert_string_equal(selector->text, "{/data/id}");
        assert_string_equal(selector->pointer->text, "/data/id");
    }
    static const char *const several[] = {"{/a}-{/b}", "{{/a}}", "x{/a}", "{/a"};
    for (size_t i = 0; i < G_N_ELEMENTS(several); i++) {
        GError *error = NULL;
        assert_null(selector_parse(several[i], ALL, &error));
        expect_error(&error, "must be one selector");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_selector_gives_a_strings_text_and_other_values_as_written),
        cmocka_unit_test(in_a_template_only_doubled_braces_select),
        cmocka_unit_test(a_text_that_is_one_selector_keeps_the_values_kind),
        cmocka_unit_test(a_name_needs_every_selector_and_printable_text),
        cmocka_unit_test(a_mistake_in_a_text_is_named),
        cmocka_unit_test(a_lone_selector_may_go_without_braces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
