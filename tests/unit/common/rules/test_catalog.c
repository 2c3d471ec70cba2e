#include "common/rules/catalog.h"
#include "producer/routes.h"
#include "tests/unit/unit.h"

static unsigned freed;

static void count_freed(void *unused G_GNUC_UNUSED)
{
    freed++;
}

/* Its secrets tell when it is freed. */
static struct webhook *make(char letter, int64_t version)
{
    struct webhook *webhook = webhook_new();
    webhook->id.bytes[0] = (uint8_t)letter;
    webhook->version = version;
    webhook->account = g_strdup("acme");
    webhook->secrets = g_bytes_new_with_free_func("", 0, count_freed, NULL);
    return webhook;
}

static struct webhook *find(const struct catalog *catalog, char letter)
{
    return catalog_webhook(catalog, &(struct uuid){{(uint8_t)letter}});
}

static void apply(struct catalog *catalog, struct webhook *webhook)
{
    struct catalog_update update;
    catalog_update_init(&update);
    catalog_update_add(&update, catalog, webhook);
    catalog_apply(catalog, &update);
    catalog_update_clear(&update);
}

TEST(a_deleted_webhook_is_freed_though_its_account_has_no_more_events)
{
    struct catalog *catalog = catalog_new();
    struct router *router = router_new(catalog);
    apply(catalog, make('a', 1));
    assert_non_null(router_routes(router, "acme"));

    freed = 0;
    struct webhook *deletion = webhook_new();
    deletion->id.bytes[0] = 'a';
    deletion->deleted = true;
    apply(catalog, deletion);
    router_sweep(router);
    assert_int_equal(freed, 1);
    assert_null(find(catalog, 'a'));
    assert_int_equal(catalog_account(catalog, "acme")->webhooks.length, 0);
    router_free(router);
    catalog_free(catalog);
}

TEST(a_whole_read_holds_no_second_copy_and_drops_what_it_does_not_list)
{
    struct catalog *catalog = catalog_new();
    for (const char *letter = "abc"; *letter; letter++)
        apply(catalog, make(*letter, 1));
    const struct webhook *same = find(catalog, 'a');

    freed = 0;
    struct catalog_update update;
    catalog_update_init(&update);
    update.is_whole = true;
    catalog_update_add(&update, catalog, make('a', 1));
    assert_int_equal(freed, 1);
    struct webhook *restored = make('b', 1);
    restored->updated_at = 1;
    catalog_update_add(&update, catalog, restored);
    catalog_apply(catalog, &update);
    catalog_update_clear(&update);

    assert_ptr_equal(find(catalog, 'a'), same);
    assert_ptr_equal(find(catalog, 'b'), restored);
    assert_null(find(catalog, 'c'));
    assert_int_equal(catalog_account(catalog, "acme")->webhooks.length, 2);
    catalog_free(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deleted_webhook_is_freed_though_its_account_has_no_more_events),
        cmocka_unit_test(a_whole_read_holds_no_second_copy_and_drops_what_it_does_not_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
