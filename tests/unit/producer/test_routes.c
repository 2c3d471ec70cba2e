#include "common/fields/table.h"
#include "producer/outage.h"
#include "tests/unit/unit.h"

#define NOW (10 * DAY_MS)

/* Webhooks are known by a letter. `events` is a comma list, or NULL for all. */
static struct webhook *make(char letter, int64_t version, const char *events)
{
    struct webhook *webhook = webhook_new();
    webhook->id.bytes[0] = (uint8_t)letter;
    webhook->version = version;
    webhook->enabled = true;
    webhook->account = g_strdup("acme");
    webhook->events = events ? g_strsplit(events, ",", -1) : NULL;
    return webhook;
}

static void apply(struct catalog *catalog, bool is_whole, struct webhook *webhook)
{
    struct catalog_update update;
    catalog_update_init(&update);
    update.is_whole = is_whole;
    if (webhook)
        catalog_update_add(&update, catalog, webhook);
    catalog_apply(catalog, &update);
    catalog_update_clear(&update);
}

static int by_letter(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

static void assert_routed(struct router *router, const struct outage *replay, const char *type,
                          const char *expected)
{
    g_autoptr(GPtrArray) webhooks = g_ptr_array_new();
    g_auto(event_view_t) view =
        event_view_of("evt_1", type, span_of_text("{\"n\": 1}"), NULL, NULL);
    routes_match(router_routes(router, "acme"), &view, NOW, webhooks);
    if (replay)
        outage_keep_missed(outage_routes(replay, "acme"), &view, NOW, webhooks);
    char letters[32] = "";
    for (guint i = 0; i < webhooks->len; i++)
        letters[i] = (char)((struct webhook *)webhooks->pdata[i])->id.bytes[0];
    qsort(letters, webhooks->len, 1, by_letter);
    assert_string_equal(letters, expected);
}

TEST(an_event_goes_once_to_each_webhook_that_takes_it)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, false, make('a', 1, NULL));
    apply(catalog, false, make('b', 2, "order.paid,order.paid"));
    apply(catalog, false, make('c', 3, "order.*,order.paid"));
    apply(catalog, false, make('d', 4, ""));
    struct webhook *later = make('e', 5, NULL);
    later->active_from = NOW + 1;
    apply(catalog, false, later);
    assert_routed(router, NULL, "order.paid", "abc");
    assert_routed(router, NULL, "order.line.added", "ac");

    struct webhook *deleted = make('a', 6, NULL);
    deleted->deleted = true;
    apply(catalog, false, deleted);
    assert_routed(router, NULL, "order.paid", "bc");

    apply(catalog, true, make('b', 2, "order.paid"));
    assert_routed(router, NULL, "order.paid", "b");
    apply(catalog, true, NULL);
    assert_null(router_routes(router, "acme"));
    router_free(router);
    catalog_free(catalog);
}

TEST(an_account_is_routed_alike_as_it_grows_large_enough_for_an_index)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, false, make('a', 1, NULL));
    apply(catalog, false, make('b', 2, "order.paid,order.paid"));
    apply(catalog, false, make('c', 3, "order.*,order.paid"));
    struct webhook *later = make('d', 4, "order.paid");
    later->active_from = NOW + 1;
    apply(catalog, false, later);
    for (const char *letter = "efghijklmnopqrstuv"; *letter; letter++) {
        apply(catalog, false, make(*letter, *letter, (char[]){*letter, '\0'}));
        assert_routed(router, NULL, "order.paid", "abc");
        assert_routed(router, NULL, "order.line.added", "ac");
        assert_routed(router, NULL, (char[]){*letter, '\0'}, (char[]){'a', *letter, '\0'});
    }
    router_free(router);
    catalog_free(catalog);
}

TEST(a_replay_reaches_only_the_webhooks_that_were_missed)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, false, make('a', 1, "x"));
    struct outage *outage = outage_new(7);
    outage_note(outage, 7, 1, "acme", router_routes(router, "acme"));
    apply(catalog, true, make('a', 1, "x"));
    outage_review(outage, router, 0);
    assert_int_equal(outage_state(outage), OUTAGE_OPEN);

    apply(catalog, false, make('a', 2, "x,y"));
    apply(catalog, false, make('b', 3, NULL));
    struct webhook *made_afterwards = make('c', 4, NULL);
    made_afterwards->created_at = NOW + HOUR_MS;
    apply(catalog, false, made_afterwards);
    outage_review(outage, router, 1);
    assert_int_equal(outage_state(outage), OUTAGE_TO_REPLAY);
    assert_routed(router, outage, "x", "b");
    assert_routed(router, outage, "y", "ab");
    outage_free(outage);

    outage = outage_new(7);
    outage_note(outage, 7, 1, "unknown", NULL);
    outage_review(outage, router, 1);
    assert_int_equal(outage_state(outage), OUTAGE_TO_REPLAY);
    outage_free(outage);
    router_free(router);
    catalog_free(catalog);
}

static struct webhook *filtering(char letter, int64_t version, const char *filter)
{
    struct webhook *webhook = make(letter, version, NULL);
    field_set(field_named(&webhook_fields, "filter"), webhook, filter);
    return webhook;
}

TEST(a_replay_reaches_a_webhook_whose_old_filter_kept_the_event_out)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, false, filtering('a', 1, "{\"/old\": 1}"));
    apply(catalog, false, filtering('b', 2, "{\"/n\": 1}"));
    assert_routed(router, NULL, "x", "b");
    struct outage *outage = outage_new(7);
    outage_note(outage, 7, 1, "acme", router_routes(router, "acme"));
    apply(catalog, false, filtering('a', 3, "{\"/new\": {\"exists\": false}}"));
    outage_review(outage, router, 1);
    assert_routed(router, outage, "x", "a");
    outage_free(outage);
    router_free(router);
    catalog_free(catalog);
}

TEST(a_replay_reaches_a_webhook_that_was_wrongly_taken_for_disabled)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    for (const char *letter = "abc"; *letter; letter++) {
        struct webhook *disabled = make(*letter, *letter, NULL);
        disabled->enabled = false;
        apply(catalog, false, disabled);
    }
    struct outage *outage = outage_new(7);
    outage_note(outage, 7, 1, "acme", router_routes(router, "acme"));

    apply(catalog, false, make('a', 200, NULL));
    struct webhook *enabled_afterwards = make('b', 201, NULL);
    enabled_afterwards->updated_at = NOW + HOUR_MS;
    apply(catalog, false, enabled_afterwards);
    assert_routed(router, outage, "x", "a");
    outage_free(outage);
    router_free(router);
    catalog_free(catalog);
}

TEST(a_stretch_that_keeps_growing_is_confirmed_a_part_at_a_time)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, false, make('a', 1, NULL));
    struct routes *routes = router_routes(router, "acme");
    struct outage *outage = outage_new(10);
    outage_note(outage, 10, 1, "acme", routes);
    outage_note(outage, 11, 1, "acme", routes);
    outage_note(outage, 12, 2, "acme", routes);
    outage_review(outage, router, 0);
    assert_int_equal(outage_first(outage), 10);
    outage_review(outage, router, 1);
    assert_int_equal(outage_first(outage), 12);

    outage_note(outage, 13, 3, "acme", routes);
    outage_review(outage, router, 1);
    assert_int_equal(outage_first(outage), 12);
    outage_review(outage, router, 2);
    assert_int_equal(outage_first(outage), 13);
    assert_int_equal(outage_state(outage), OUTAGE_OPEN);
    outage_review(outage, router, 3);
    assert_int_equal(outage_state(outage), OUTAGE_OVER);
    outage_free(outage);
    router_free(router);
    catalog_free(catalog);
}

TEST(a_stretch_is_read_again_only_after_a_read_that_followed_all_of_it)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, false, make('a', 1, NULL));
    struct outage *outage = outage_new(10);
    outage_note(outage, 10, 1, "acme", router_routes(router, "acme"));
    outage_note(outage, 11, 2, "acme", router_routes(router, "acme"));
    apply(catalog, false, make('b', 2, NULL));
    outage_review(outage, router, 1);
    assert_int_equal(outage_state(outage), OUTAGE_CLOSING);
    assert_int_equal(outage_first(outage), 10);

    /* Deliveries must go on if PostgreSQL goes away at either step. */
    outage_note_failed_read(outage);
    assert_int_equal(outage_state(outage), OUTAGE_OPEN);
    outage_review(outage, router, 2);
    assert_int_equal(outage_state(outage), OUTAGE_TO_REPLAY);
    outage_note(outage, 12, 3, "acme", router_routes(router, "acme"));
    assert_int_equal(outage_state(outage), OUTAGE_OPEN);
    outage_review(outage, router, 3);

    outage_note_rewind(outage, 15);
    assert_int_equal(outage_first(outage), 10);
    assert_int_equal(outage_reach(outage, 10), PASS_MISSED);
    assert_int_equal(outage_reach(outage, 12), PASS_MISSED);
    assert_int_equal(outage_reach(outage, 13), PASS_NEEDLESS);
    assert_int_equal(outage_state(outage), OUTAGE_REPLAYING);
    assert_int_equal(outage_reach(outage, 14), PASS_NEEDLESS);
    assert_int_equal(outage_state(outage), OUTAGE_OVER);
    assert_int_equal(outage_reach(outage, 15), PASS_FIRST);
    outage_free(outage);
    router_free(router);
    catalog_free(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_goes_once_to_each_webhook_that_takes_it),
        cmocka_unit_test(an_account_is_routed_alike_as_it_grows_large_enough_for_an_index),
        cmocka_unit_test(a_replay_reaches_only_the_webhooks_that_were_missed),
        cmocka_unit_test(a_replay_reaches_a_webhook_whose_old_filter_kept_the_event_out),
        cmocka_unit_test(a_replay_reaches_a_webhook_that_was_wrongly_taken_for_disabled),
        cmocka_unit_test(a_stretch_that_keeps_growing_is_confirmed_a_part_at_a_time),
        cmocka_unit_test(a_stretch_is_read_again_only_after_a_read_that_followed_all_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
