#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/rules/names.h"
#include "recorder/packs.h"
#include "tests/unit/expect.h"

#define NOW (20000 * DAY_MS)

static struct uuid ids[4];

/* Ids rise with `number`, a day apart. */
static ProtobufCBinaryData id_of(int number)
{
    ids[number] = uuid_floor(NOW + number * DAY_MS);
    return (ProtobufCBinaryData){sizeof ids[number], ids[number].bytes};
}

static result_t result_of(int number, Hookfleet__V1__Status status, Hookfleet__V1__Reason reason,
                          uint32_t attempts, int64_t next_attempt_at)
{
    result_t result = HOOKFLEET__V1__RESULT__INIT;
    result.delivery_id = result.webhook_id = result.body_id = id_of(number);
    result.event_id = "evt";
    result.event_type = "order.paid";
    result.status = status;
    result.reason = reason;
    result.attempt_count = attempts;
    result.next_attempt_at = next_attempt_at;
    return result;
}

static result_t pending(int number)
{
    return result_of(number, STATUS(PENDING), REASON(NONE), 0, 0);
}

static body_t body_of(int number)
{
    body_t body = HOOKFLEET__V1__BODY__INIT;
    body.id = id_of(number);
    body.content_type = "text/plain";
    return body;
}

/* Appends to a record's value; either may be NULL. */
static void append(GByteArray *value, body_t *body, result_t *result)
{
    Hookfleet__V1__ResultBatch record = HOOKFLEET__V1__RESULT_BATCH__INIT;
    record.n_bodies = body != NULL;
    record.bodies = &body;
    record.n_results = result != NULL;
    record.results = &result;
    uint8_t bytes[1024];
    g_byte_array_append(value, bytes, (guint)hookfleet__v1__result_batch__pack(&record, bytes));
}

static void add(struct batch *batch, body_t *body, result_t *result)
{
    g_autoptr(GByteArray) value = g_byte_array_new();
    append(value, body, result);
    assert_true(batch_add(batch, span_of(value->data, value->len), NOW, NULL));
}

/* Merges three results in each of their six orders, with one of them twice. */
static void expect_merge(result_t results[3], result_t expected)
{
    static const char *const orders[] = {"0120", "0210", "1021", "1201", "2012", "2102"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_auto(batch_t) batch;
        batch_init(&batch);
        for (const char *place = orders[i]; *place; place++)
            add(&batch, NULL, &results[*place - '0']);
        batch_sort(&batch);
        guint index = 0;
        result_t merged = batch_next_delivery(&batch, &index);
        assert_int_equal(index, 4);
        assert_int_equal(merged.status, expected.status);
        assert_int_equal(merged.reason, expected.reason);
        assert_int_equal(merged.attempt_count, expected.attempt_count);
        assert_int_equal(merged.next_attempt_at, expected.next_attempt_at);
    }
}

static result_t success(Hookfleet__V1__Attempt *attempt, uint32_t number, int64_t started_at)
{
    *attempt = (Hookfleet__V1__Attempt)HOOKFLEET__V1__ATTEMPT__INIT;
    attempt->started_at = started_at;
    attempt->http_status = 200;
    result_t result = result_of(0, STATUS(DELIVERED), REASON(NONE), number, 0);
    result.attempt = attempt;
    return result;
}

/* When the attempt inside the merged row started; 0 if it has none. The same in either order. */
static int64_t inner_attempt(result_t one, result_t other)
{
    int64_t starts[2];
    for (int turn = 0; turn < 2; turn++) {
        g_auto(batch_t) batch;
        batch_init(&batch);
        add(&batch, NULL, turn ? &one : &other);
        add(&batch, NULL, turn ? &other : &one);
        guint index = 0;
        result_t merged = batch_next_delivery(&batch, &index);
        starts[turn] = merged.attempt ? merged.attempt->started_at : 0;
    }
    assert_int_equal(starts[0], starts[1]);
    return starts[0];
}

TEST(only_a_plain_first_success_goes_inside_its_row)
{
    Hookfleet__V1__Attempt one;
    Hookfleet__V1__Attempt other;
    assert_int_equal(inner_attempt(pending(0), success(&one, 1, NOW)), NOW);
    assert_int_equal(inner_attempt(success(&other, 1, NOW + 1), success(&one, 1, NOW)), NOW);
    assert_int_equal(inner_attempt(success(&other, 2, NOW + 1), success(&one, 1, NOW)), 0);
    result_t result = success(&one, 1, NOW);
    one.error_detail = "the answer was cut short";
    assert_int_equal(inner_attempt(pending(0), result), 0);
    result = success(&one, 1, NOW);
    result.status = STATUS(FAILED);
    assert_int_equal(inner_attempt(pending(0), result), 0);
}

TEST(a_pack_is_of_one_day_and_bounded_unless_one_body_is_larger)
{
    static uint8_t bytes[PACK_BYTES + 1];
    const size_t sizes[] = {0, PACK_BYTES - 1, 1, 1, PACK_BYTES + 1, 1, 1};
    body_t bodies[G_N_ELEMENTS(sizes)];
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        bodies[i] = body_of(i == G_N_ELEMENTS(sizes) - 1);
        bodies[i].bytes = binary_of(bytes, sizes[i]);
        g_ptr_array_add(list, &bodies[i]);
    }
    assert_int_equal(pack_end(list, 0), 3);
    for (guint first = 3; first < list->len; first++)
        assert_int_equal(pack_end(list, first), first + 1);
}

TEST(the_events_of_one_millisecond_go_by_offset_and_once)
{
    g_auto(batch_t) batch;
    batch_init(&batch);
    for (const char *offset = "20312"; *offset; offset++) {
        body_t event = body_of(0);
        event.account = "acme";
        event.offset = (uint64_t)(*offset - '0');
        event.id.data[15] = (uint8_t)(9 - event.offset);
        add(&batch, &event, NULL);
    }
    batch_sort(&batch);
    assert_int_equal(batch.events->len, 4);
    for (guint i = 0; i < batch.events->len; i++)
        assert_int_equal(((body_t *)batch.events->pdata[i])->offset, i);
}

TEST(the_highest_status_wins_with_its_own_reason_and_no_next_attempt)
{
    expect_merge((result_t[]){result_of(0, STATUS(PENDING), REASON(NONE), 3, NOW),
                              result_of(0, STATUS(FAILED), REASON(REFUSED), 2, 0),
                              result_of(0, STATUS(DELIVERED), REASON(NONE), 1, 0)},
                 result_of(0, STATUS(DELIVERED), REASON(NONE), 3, 0));
    expect_merge((result_t[]){result_of(0, STATUS(SKIPPED), REASON(DELETED), 0, 0),
                              result_of(0, STATUS(FAILED), REASON(LOST), 0, 0),
                              result_of(0, STATUS(FAILED), REASON(EXHAUSTED), 6, 0)},
                 result_of(0, STATUS(FAILED), REASON(EXHAUSTED), 6, 0));
}

TEST(the_next_attempt_is_the_latest_that_follows_the_last_one_made)
{
    expect_merge((result_t[]){result_of(0, STATUS(PENDING), REASON(NONE), 1, NOW + 9),
                              result_of(0, STATUS(PENDING), REASON(NONE), 2, NOW + 1),
                              result_of(0, STATUS(PENDING), REASON(NONE), 2, NOW + 2)},
                 result_of(0, STATUS(PENDING), REASON(NONE), 2, NOW + 2));
}

TEST(deliveries_and_days_come_in_rising_order_and_once)
{
    g_auto(batch_t) batch;
    batch_init(&batch);
    for (const char *number = "3130"; *number; number++)
        add(&batch, NULL, (result_t[]){pending(*number - '0')});
    add(&batch, (body_t[]){body_of(2)}, NULL);
    add(&batch, (body_t[]){body_of(1)}, NULL);
    batch_sort(&batch);

    guint index = 0;
    for (const char *number = "013"; *number; number++)
        assert_memory_equal(batch_next_delivery(&batch, &index).delivery_id.data,
                            &ids[*number - '0'], sizeof(struct uuid));
    assert_int_equal(index, 4);
    assert_memory_equal(((body_t *)batch.bodies->pdata[0])->id.data, &ids[1], sizeof(struct uuid));

    g_autoptr(GArray) days = batch_days(&batch);
    assert_int_equal(days->len, 4);
    for (guint i = 0; i < days->len; i++) {
        assert_int_equal(g_array_index(days, struct batch_day, i).number, NOW / DAY_MS + i);
        assert_int_equal(g_array_index(days, struct batch_day, i).has_bodies, i == 1 || i == 2);
    }
}

TEST(a_record_with_one_unfit_result_is_refused_whole_and_its_other_pieces_are_not)
{
    g_autofree char *long_name = g_strnfill(NAME_MAX_BYTES + 1, 'x');
    Hookfleet__V1__Attempt unstarted = HOOKFLEET__V1__ATTEMPT__INIT;
    result_t unfit[9];
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        unfit[i] = pending(1);
    unfit[0].delivery_id.len--;
    unfit[1].resend_of = (ProtobufCBinaryData){1, ids[1].bytes};
    unfit[2].event_id = "\xff";
    unfit[3].event_type = long_name;
    unfit[4].status = STATUS(DELIVERED) + 1;
    unfit[5].reason = REASON(DELETED) + 1;
    unfit[6].attempt_count = UINT32_MAX;
    unfit[7].next_attempt_at = INT64_MAX;
    unfit[8].attempt = &unstarted;

    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++) {
        g_autoptr(GByteArray) value = g_byte_array_new();
        append(value, (body_t[]){body_of(0)}, (result_t[]){pending(0)});
        append(value, NULL, &unfit[i]);
        g_auto(batch_t) batch;
        batch_init(&batch);
        GError *error = NULL;
        assert_false(batch_add(&batch, span_of(value->data, value->len), NOW, &error));
        expect_error(&error, "not a record of results");
        assert_int_equal(batch.bodies->len + batch.results->len, 0);

        g_autoptr(GPtrArray) pieces = batch_split(span_of(value->data, value->len));
        assert_int_equal(pieces->len, 3);
        for (guint piece = 0; piece < pieces->len; piece++)
            assert_int_equal(
                batch_add(&batch, span_of_bytes(pieces->pdata[piece]), NOW - piece, NULL),
                piece < 2);
        assert_int_equal(batch.bodies->len, 1);
        assert_int_equal(batch.results->len, 1);
        assert_int_equal(batch.waiting_since, NOW - 1);
    }
    assert_null(batch_split(LITERAL("\xff\xfe junk")));
}

TEST(announcements_are_set_aside_only_if_many_and_each_alone)
{
    result_t results[] = {pending(0), pending(1),
                          result_of(1, STATUS(DELIVERED), REASON(NONE), 1, 0),
                          result_of(2, STATUS(PENDING), REASON(NONE), 1, NOW), pending(3)};
    g_auto(batch_t) batch;
    batch_init(&batch);
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        g_ptr_array_add(batch.results, &results[i]);
    batch_set_aside(&batch, 3);
    assert_int_equal(batch.results->len, 5);
    assert_int_equal(batch.announcements->len, 0);
    batch_set_aside(&batch, 2);
    assert_int_equal(batch.results->len, 3);
    assert_ptr_equal(batch.announcements->pdata[0], &results[0]);
    assert_ptr_equal(batch.announcements->pdata[1], &results[4]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_plain_first_success_goes_inside_its_row),
        cmocka_unit_test(a_pack_is_of_one_day_and_bounded_unless_one_body_is_larger),
        cmocka_unit_test(announcements_are_set_aside_only_if_many_and_each_alone),
        cmocka_unit_test(the_events_of_one_millisecond_go_by_offset_and_once),
        cmocka_unit_test(the_highest_status_wins_with_its_own_reason_and_no_next_attempt),
        cmocka_unit_test(the_next_attempt_is_the_latest_that_follows_the_last_one_made),
        cmocka_unit_test(deliveries_and_days_come_in_rising_order_and_once),
        cmocka_unit_test(
            a_record_with_one_unfit_result_is_refused_whole_and_its_other_pieces_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
