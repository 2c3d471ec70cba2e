#include "api/rules/signing.h"
#include "common/fields/table.h"
#include "tests/unit/api/rules/requests.h"

#define NOW 1000000

static struct webhook *rotated(const struct webhook *old, const char *text)
{
    g_autoptr(json_object) request = request_of(text);
    struct webhook *webhook = signing_rotate(old, request, NOW, &(GError *){NULL});
    assert_non_null(webhook);
    return webhook;
}

TEST(a_secret_carries_over_only_to_a_scheme_that_can_use_it)
{
    g_autoptr(webhook_t) standard = created("{'url':'http://a.example/'}");
    g_autoptr(webhook_t) hmac = changed(standard, "{'signature':'hmac','secret':null}");
    assert_string_equal(hmac->details->secret, standard->details->secret);
    g_autoptr(webhook_t) private = changed(hmac, "{'signature':'ed25519'}");
    assert_true(g_str_has_prefix(private->details->secret, "whsk_"));
    g_autoptr(webhook_t) shared = changed(private, "{'signature':'hmac'}");
    assert_true(g_str_has_prefix(shared->details->secret, "whsec_"));
}

TEST(the_options_of_hmac_go_with_it)
{
    g_autoptr(webhook_t) hmac =
        created("{'url':'http://a.example/','signature':'hmac','signedContent':'{body}'}");
    expect_shown(hmac, "signatureFormat", "'{hex}'");
    g_autoptr(webhook_t) standard = changed(hmac, "{'signature':null}");
    expect_shown(standard, "signedContent", "null");
    expect_refusal(standard, "{'signedContent':'{body}'}", 400, "applies only when");
}

TEST(a_second_rotation_drops_the_oldest_secret_but_for_hmac_the_waiting_one)
{
    g_autoptr(webhook_t) first = created("{'url':'http://a.example/'}");
    g_autoptr(webhook_t) second = rotated(first, "{}");
    g_autoptr(webhook_t) third = rotated(second, "{'overlapSeconds':5}");
    assert_string_equal(third->details->previous_secret, second->details->secret);
    assert_int_equal(third->rotation_ends_at, NOW + 5000);

    g_autoptr(webhook_t) hmac = changed(third, "{'signature':'hmac','secret':'one'}");
    assert_null(hmac->details->previous_secret);
    g_autoptr(webhook_t) waiting = rotated(hmac, "{'secret':'two','overlapSeconds':5}");
    g_autoptr(webhook_t) again = rotated(waiting, "{'secret':'three','overlapSeconds':5}");
    assert_string_equal(again->details->previous_secret, "one");
    g_autoptr(webhook_t) at_once = rotated(again, "{'overlapSeconds':0}");
    assert_null(at_once->details->previous_secret);
}

TEST(an_unknown_scheme_keeps_its_secret_and_gives_it_to_no_other)
{
    g_autoptr(webhook_t) later = created(
        "{'url':'http://a.example/','signature':'hmac','secret':'private','signedContent':'{body}'}");
    field_set(field_named(&webhook_fields, "signature"), later, "rsa");
    g_autoptr(webhook_t) paused = changed(later, "{'paused':true,'secret':null}");
    expect_shown(paused, "signature", "'rsa'");
    expect_shown(paused, "signedContent", "'{body}'");
    assert_string_equal(paused->details->secret, "private");
    expect_refusal(later, "{'secret':'other'}", 409, "a later release");
    expect_refusal(later, "{'signedContent':null}", 409, "a later release");
    g_autoptr(webhook_t) known = changed(later, "{'signature':'hmac'}");
    assert_string_not_equal(known->details->secret, "private");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_carries_over_only_to_a_scheme_that_can_use_it),
        cmocka_unit_test(the_options_of_hmac_go_with_it),
        cmocka_unit_test(a_second_rotation_drops_the_oldest_secret_but_for_hmac_the_waiting_one),
        cmocka_unit_test(an_unknown_scheme_keeps_its_secret_and_gives_it_to_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
