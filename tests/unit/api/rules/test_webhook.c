#include "tests/unit/api/rules/requests.h"

TEST(a_member_replaces_its_value_and_null_restores_the_default)
{
    g_autoptr(webhook_t) first =
        created("{'url':' http://a.example/ ','timeoutSeconds':3,'events':['a.*','b']}");
    g_autoptr(webhook_t) second = changed(first, "{'timeoutSeconds':null,'events':['c']}");
    assert_string_equal(second->url, "http://a.example/");
    assert_int_equal(second->timeout, 15000);
    expect_shown(second, "events", "['c']");
    assert_int_equal(first->timeout, 3000);
    expect_shown(first, "events", "['a.*','b']");
}

TEST(values_read_back_in_their_usual_form)
{
    g_autoptr(webhook_t) webhook =
        created("{'url':'http://a.example/','retryDelays':[0.5,'120s','1d'],'ratePerSecond':0.1,"
                "'activeFrom':'2030-01-02T04:04:05+01:00'}");
    expect_shown(webhook, "retryDelays", "['500ms','2m','24h']");
    expect_shown(webhook, "ratePerSecond", "0.1");
    expect_shown(webhook, "activeFrom", "'2030-01-02T03:04:05.000Z'");
    expect_shown(webhook, "description", "null");
}

TEST(a_refusal_names_the_field_and_its_limit)
{
    g_autoptr(webhook_t) blank = webhook_new_default();
    expect_refusal(blank, "{}", 400, "url: is required");
    g_autoptr(webhook_t) old = created("{'url':'http://a.example/'}");
    expect_refusal(old, "{'url':null}", 400, "url: is required");
    expect_refusal(old, "{'createdAt':null}", 400, "createdAt: is not a field here");
    expect_refusal(old, "{'timeoutSeconds':61}", 400,
                   "timeoutSeconds: must be a whole number from 1 to 60");
    expect_refusal(old, "{'signature':'rsa'}", 400, "must be standard, ed25519 or hmac");
    expect_refusal(old, "{'events':['a\\nb']}", 400, "events: a name ");
    expect_refusal(old, "{'retryDelays':['4d','4d']}", 400, "must add up to 7 days");
}

TEST(credentials_are_masked_and_a_mask_keeps_them)
{
    g_autoptr(webhook_t) first = created("{'url':'http://u:p@a.example/','headers':{'X-Key':'k'}}");
    expect_shown(first, "url", "'http://***@a.example/'");
    expect_shown(first, "headers", "{'X-Key':'***'}");
    g_autoptr(webhook_t) second =
        changed(first, "{'url':'http://***@a.example/','headers':{'x-key':'***','B':'b'}}");
    assert_string_equal(second->details->url_with_credentials, "http://u:p@a.example/");
    assert_string_equal(json_text(second->details->headers), "{\"x-key\":\"k\",\"B\":\"b\"}");
    expect_refusal(first, "{'url':'http://***@a.example/other'}", 400, "give its credentials");
    expect_refusal(first, "{'headers':{'New':'***'}}", 400, "has no stored value");
}

TEST(stored_credentials_do_not_follow_the_url_to_another_server)
{
    g_autoptr(webhook_t) old = created("{'url':'http://u:p@a.example/','headers':{'X-Key':'k'}}");
    expect_refusal(old, "{'url':'http://b.example/'}", 400, "headers: the url has another");
    expect_refusal(old, "{'url':'http://a.example:81/','headers':{'X-Key':'***'}}", 400,
                   "headers: the url has another");
    g_autoptr(webhook_t) nearby = changed(old, "{'url':'http://a.example/other'}");
    expect_shown(nearby, "headers", "{'X-Key':'***'}");
    g_autoptr(webhook_t) moved = changed(old, "{'url':'http://b.example/','headers':null}");
    expect_shown(moved, "headers", "{}");
    assert_null(moved->details->url_with_credentials);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_member_replaces_its_value_and_null_restores_the_default),
        cmocka_unit_test(values_read_back_in_their_usual_form),
        cmocka_unit_test(a_refusal_names_the_field_and_its_limit),
        cmocka_unit_test(credentials_are_masked_and_a_mask_keeps_them),
        cmocka_unit_test(stored_credentials_do_not_follow_the_url_to_another_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
