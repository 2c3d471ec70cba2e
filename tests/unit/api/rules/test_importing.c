#include "api/rules/importing.h"
#include "tests/unit/api/rules/requests.h"

static const struct import_rules rules = {.defaults = "{\"timeoutSeconds\": 5}"};

static struct webhook *stored(const char *text)
{
    struct webhook *webhook = created(text);
    webhook->version = 1;
    return webhook;
}

/* `expected` lists the fields that change, or those that are refused. */
static void expect_import(const struct webhook *old, const char *text, const char *expected)
{
    g_autoptr(json_object) row = request_of(text);
    g_autoptr(json_object) problems = json_object_new_array();
    g_autoptr(webhook_t) webhook = import_webhook(old, row, &rules, problems);
    g_autoptr(json_object) changes = webhook ? import_webhook_changes(old, webhook) : NULL;
    g_autoptr(GString) found = g_string_new(webhook ? "changes" : "refuses");
    for (size_t i = 0; i < json_object_array_length(webhook ? changes : problems); i++)
        g_string_append_printf(
            found, " %s",
            webhook ? json_object_get_string(json_object_array_get_idx(changes, i))
                    : json_get_text(json_object_array_get_idx(problems, i), "field"));
    assert_string_equal(found->str, expected);
}

TEST(each_mistake_of_a_row_is_found_even_without_a_url)
{
    g_autoptr(webhook_t) blank = webhook_new_default();
    expect_import(blank, "{'paused':1,'maxConcurrency':0,'secret':'x'}",
                  "refuses url paused maxConcurrency secret");
}

TEST(an_empty_cell_resets_only_a_value_that_somebody_chose)
{
    g_autoptr(webhook_t) plain = stored("{'url':'http://a.example/'}");
    g_autoptr(webhook_t) usual = stored("{'url':'http://a.example/','timeoutSeconds':5}");
    g_autoptr(webhook_t) chosen = stored("{'url':'http://a.example/','timeoutSeconds':9}");
    expect_import(plain, "{'timeoutSeconds':null,'secret':null}", "changes");
    expect_import(usual, "{'timeoutSeconds':null}", "changes");
    expect_import(chosen, "{'timeoutSeconds':null}", "changes timeoutSeconds");
    expect_import(chosen, "{}", "changes");
}

TEST(a_kept_secret_is_never_replaced_by_one_that_the_receiver_lacks)
{
    g_autoptr(webhook_t) old =
        stored("{'url':'http://a.example/','signature':'hmac','secret':'a'}");
    expect_import(old, "{'secret':'b','signedContent':'{timestamp}.{body}'}", "changes");
    expect_import(old, "{'secret':'whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA','signature':'standard'}",
                  "refuses signature");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_of_a_row_is_found_even_without_a_url),
        cmocka_unit_test(an_empty_cell_resets_only_a_value_that_somebody_chose),
        cmocka_unit_test(a_kept_secret_is_never_replaced_by_one_that_the_receiver_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
