/* Bytes that running fleets hold in Kafka and PostgreSQL. Every later version must read them, so
 * add to these and never change one. They were encoded independently, in Python. */
#include "common/crypto/key.h"
#include "common/db/secrets.h"
#include "common/rules/names.h"
#include "tests/unit/expect.h"

static void expect_field(ProtobufCBinaryData field, const char *expected)
{
    expect_span(span_of(field.data, field.len), expected);
}

TEST(sealed_secrets_open)
{
    struct vault *vault = vault_parse("AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=", NULL);
    g_autoptr(GBytes) sealed =
        key_from_base64("Aa9cWmqZWguDdHdlbHZlIGJ5dGVzoIaNmxNIucRz0GlY3eqjPL24aCqu5pmZA2jF+uB4/Gf1"
                        "Gvv4Sew+Dydp+m/FRNEyCwA0BNkcn+RVco+s+xY=");
    struct uuid webhook;
    assert_true(uuid_from_bytes(LITERAL("webhook id 16 by"), &webhook));
    webhook_secrets *secrets = webhook_secrets_open(vault, &webhook, sealed, NULL);
    assert_non_null(secrets);
    assert_string_equal(secrets->secret, "new");
    assert_string_equal(secrets->previous_secret, "old");
    assert_string_equal(secrets->headers[0]->name, "X-Key");
    assert_string_equal(secrets->headers[0]->value, "k");
    assert_string_equal(secrets->url, "https://u:p@a.example/");
    webhook_secrets_free(secrets);
    vault_free(vault);
}

TEST(a_delivery_is_read)
{
    g_autoptr(GBytes) packed = key_from_base64("CgFkEgF3GAciBWV2dF8xKgNhLmIyCnRleHQvcGxhaW46AWJCBWh"
                                               "lbGxvSgFyUAJYgdCV/7wxYILQlf+8MWi4F3AB");
    Hookfleet__V1__Delivery *delivery = hookfleet__v1__delivery__unpack(
        NULL, g_bytes_get_size(packed), g_bytes_get_data(packed, NULL));
    expect_field(delivery->id, "d");
    expect_field(delivery->webhook_id, "w");
    assert_int_equal(delivery->webhook_version, 7);
    assert_string_equal(delivery->event_id, "evt_1");
    assert_string_equal(delivery->event_type, "a.b");
    assert_string_equal(delivery->content_type, "text/plain");
    expect_field(delivery->body_id, "b");
    expect_field(delivery->body, "hello");
    expect_field(delivery->resend_of, "r");
    assert_int_equal(delivery->attempts, 2);
    assert_int_equal(delivery->due_at, 1700000000001);
    assert_int_equal(delivery->held_since, 1700000000002);
    assert_int_equal(delivery->held_ms, 3000);
    assert_true(delivery->has_slot);
    hookfleet__v1__delivery__free_unpacked(delivery, NULL);
}

TEST(a_result_batch_is_read)
{
    g_autoptr(GBytes) packed =
        key_from_base64("ChYKAWISCnRleHQvcGxhaW4aBWhlbGxvEkEKAWQSAXcaBWV2dF8xIgNhLmIqAWIyAXI4AkAD"
                        "SAZQg9CV/7wxWhoIhNCV/7wxEA8Y9wMgASoEc2xvdzIEYnVzeQ==");
    Hookfleet__V1__ResultBatch *batch = hookfleet__v1__result_batch__unpack(
        NULL, g_bytes_get_size(packed), g_bytes_get_data(packed, NULL));
    expect_field(batch->bodies[0]->id, "b");
    assert_string_equal(batch->bodies[0]->content_type, "text/plain");
    expect_field(batch->bodies[0]->bytes, "hello");

    const Hookfleet__V1__Result *result = batch->results[0];
    expect_field(result->delivery_id, "d");
    expect_field(result->webhook_id, "w");
    assert_string_equal(result->event_id, "evt_1");
    assert_string_equal(result->event_type, "a.b");
    expect_field(result->body_id, "b");
    expect_field(result->resend_of, "r");
    assert_int_equal(result->status, STATUS(FAILED));
    assert_int_equal(result->reason, REASON(EXHAUSTED));
    assert_int_equal(result->attempt_count, 6);
    assert_int_equal(result->next_attempt_at, 1700000000003);
    assert_int_equal(result->attempt->started_at, 1700000000004);
    assert_int_equal(result->attempt->duration_ms, 15);
    assert_int_equal(result->attempt->http_status, 503);
    assert_int_equal(result->attempt->error, ATTEMPT_ERROR(TIMEOUT));
    assert_string_equal(result->attempt->error_detail, "slow");
    expect_field(result->attempt->response_snippet, "busy");
    hookfleet__v1__result_batch__free_unpacked(batch, NULL);
}

TEST(attributes_are_read)
{
    const char *expected = "ce-id: 1\nce-source: /a%20b\n";
    g_autoptr(GBytes) packed = key_from_base64("ehtjZS1pZDogMQpjZS1zb3VyY2U6IC9hJTIwYgo=");
    Hookfleet__V1__Delivery *delivery = hookfleet__v1__delivery__unpack(
        NULL, g_bytes_get_size(packed), g_bytes_get_data(packed, NULL));
    assert_string_equal(delivery->attributes, expected);
    hookfleet__v1__delivery__free_unpacked(delivery, NULL);

    g_autoptr(GBytes) packed_body = key_from_base64("IhtjZS1pZDogMQpjZS1zb3VyY2U6IC9hJTIwYgo=");
    Hookfleet__V1__Body *body = hookfleet__v1__body__unpack(NULL, g_bytes_get_size(packed_body),
                                                            g_bytes_get_data(packed_body, NULL));
    assert_string_equal(body->attributes, expected);
    hookfleet__v1__body__free_unpacked(body, NULL);
}

static void expect_numbering(const int *values, int count)
{
    for (int i = 0; i < count; i++)
        assert_int_equal(values[i], i);
}

TEST(enumerations_keep_their_numbers)
{
    expect_numbering((int[]){STATUS(PENDING), STATUS(SKIPPED), STATUS(FAILED), STATUS(DELIVERED)},
                     4);
    expect_numbering((int[]){REASON(NONE), REASON(LOST), REASON(EXPIRED), REASON(EXHAUSTED),
                             REASON(BLOCKED), REASON(REFUSED), REASON(DISABLED), REASON(DELETED)},
                     8);
    expect_numbering((int[]){ATTEMPT_ERROR(NONE), ATTEMPT_ERROR(TIMEOUT), ATTEMPT_ERROR(DNS),
                             ATTEMPT_ERROR(NETWORK), ATTEMPT_ERROR(TLS), ATTEMPT_ERROR(BLOCKED)},
                     6);
}

TEST(a_derived_id_never_changes)
{
    struct uuid id = uuid_derive(1700000000000, LITERAL("seed"));
    assert_string_equal(uuid_format(&id).text, "018bcfe5-6800-79b2-9856-e1c150ca834c");
    id = uuid_ranked(id, 0x1abcdef);
    assert_string_equal(uuid_format(&id).text, "018bcfe5-6800-7abc-b7be-e1c150ca834c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sealed_secrets_open),
        cmocka_unit_test(a_delivery_is_read),
        cmocka_unit_test(a_result_batch_is_read),
        cmocka_unit_test(attributes_are_read),
        cmocka_unit_test(enumerations_keep_their_numbers),
        cmocka_unit_test(a_derived_id_never_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
