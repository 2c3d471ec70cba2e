#include "common/base/text.h"

#include "common/base/json.h"
#include "tests/unit/expect.h"

static void expect_bad_name(struct span name, const char *words)
{
    GError *error = NULL;
    assert_false(name_check("id", name, &error));
    expect_error(&error, words);
}

TEST(a_name_is_short_utf8_without_controls)
{
    assert_true(name_check("id", LITERAL("it's é 😀"), NULL));
    expect_bad_name(span_of(NULL, 0), "id is empty");
    expect_bad_name(LITERAL("a\0b"), "control");
    expect_bad_name(LITERAL("a\t"), "control");
    expect_bad_name(LITERAL("a\x7f"), "control");
    expect_bad_name(LITERAL("a\xc2\x9b"), "control");
    expect_bad_name(span_of("é", 1), "UTF-8");
}

TEST(printable_text_cannot_steer_a_terminal)
{
    g_autofree char *text = text_printable(LITERAL("é\n\033[2J\xc2\x9b\xff\0z"));
    assert_string_equal(text, "é\\n\\x1b[2J\\x9b��z");
    g_autofree char *empty = text_printable(span_of(NULL, 0));
    assert_string_equal(empty, "");
}

TEST(any_bytes_make_valid_json)
{
    g_autoptr(json_object) object = json_object_new_object();
    json_object_object_add(object, "bytes", json_string_of(LITERAL("a/\"\n\xff\0")));
    json_set_text(object, "text", NULL);
    json_set_int(object, "int", INT64_MIN);
    json_set_bool(object, "bool", true);
    json_set_time(object, "never", 0);
    json_set_time(object, "time", 1);
    assert_string_equal(json_text(object),
                        "{\"bytes\":\"a/\\\"\\n��\",\"text\":null,\"int\":-9223372036854775808,"
                        "\"bool\":true,\"never\":null,\"time\":\"1970-01-01T00:00:00.001Z\"}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_short_utf8_without_controls),
        cmocka_unit_test(printable_text_cannot_steer_a_terminal),
        cmocka_unit_test(any_bytes_make_valid_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
