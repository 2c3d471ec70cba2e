#include "common/rules/catalog.h"

struct catalog {
    GHashTable *accounts;
    GHashTable *webhooks;
    uint64_t revision;
    int64_t ordered_since;
};

struct catalog *catalog_new(void)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    catalog->webhooks =
        g_hash_table_new_full(uuid_hash, uuid_equal, NULL, (GDestroyNotify)webhook_unref);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    g_hash_table_unref(catalog->accounts);
    g_hash_table_unref(catalog->webhooks);
    g_free(catalog);
}

static struct account *ensure_account(struct catalog *catalog, const char *id)
{
    struct account *account = g_hash_table_lookup(catalog->accounts, id);
    if (!account) {
        account = g_malloc0(sizeof *account + strlen(id) + 1);
        account->revision = ++catalog->revision;
        g_stpcpy(account->id, id);
        g_hash_table_insert(catalog->accounts, account->id, account);
    }
    return account;
}

static void leave_account(struct catalog *catalog, struct webhook *webhook)
{
    struct account *account = g_hash_table_lookup(catalog->accounts, webhook->account);
    g_queue_unlink(&account->webhooks, &webhook->in_account);
    account->revision = ++catalog->revision;
}

/* A database restored from a backup hands out the same versions again. */
static bool is_known(const struct catalog *catalog, const struct webhook *webhook)
{
    const struct webhook *old = catalog_webhook(catalog, &webhook->id);
    return old && old->version == webhook->version && old->updated_at == webhook->updated_at;
}

void catalog_update_init(struct catalog_update *update)
{
    *update = (struct catalog_update){
        .accounts = g_ptr_array_new_with_free_func(g_free),
        .webhooks = g_ptr_array_new_with_free_func((GDestroyNotify)webhook_unref),
        .unchanged = g_array_new(FALSE, FALSE, sizeof(struct uuid)),
    };
}

void catalog_update_clear(struct catalog_update *update)
{
    g_clear_pointer(&update->accounts, g_ptr_array_unref);
    g_clear_pointer(&update->webhooks, g_ptr_array_unref);
    g_clear_pointer(&update->unchanged, g_array_unref);
}

void catalog_update_add(struct catalog_update *update, const struct catalog *known,
                        struct webhook *webhook)
{
    if (is_known(known, webhook)) {
        g_array_append_val(update->unchanged, webhook->id);
        webhook_unref(webhook);
    } else {
        g_ptr_array_add(update->webhooks, webhook);
    }
}

static void put_webhook(struct catalog *catalog, struct webhook *webhook)
{
    struct webhook *old = catalog_webhook(catalog, &webhook->id);
    if (old) {
        leave_account(catalog, old);
        g_hash_table_remove(catalog->webhooks, &webhook->id);
    }
    if (webhook->deleted)
        return;
    if (webhook->ordering != ORDERING_NONE)
        catalog->ordered_since = MIN(catalog->ordered_since ?: INT64_MAX, webhook->created_at);
    g_hash_table_insert(catalog->webhooks, &webhook->id, webhook_ref(webhook));
    struct account *account = ensure_account(catalog, webhook->account);
    webhook->in_account = (GList){.data = webhook};
    g_queue_push_tail_link(&account->webhooks, &webhook->in_account);
    account->revision = ++catalog->revision;
}

static void drop_unlisted_webhooks(struct catalog *catalog, const struct catalog_update *update)
{
    g_autoptr(GHashTable) webhooks = g_hash_table_new(uuid_hash, uuid_equal);
    for (guint i = 0; i < update->webhooks->len; i++)
        g_hash_table_add(webhooks, &((struct webhook *)update->webhooks->pdata[i])->id);
    for (guint i = 0; i < update->unchanged->len; i++)
        g_hash_table_add(webhooks, &g_array_index(update->unchanged, struct uuid, i));

    GHashTableIter each;
    void *id = NULL;
    void *webhook = NULL;
    for (g_hash_table_iter_init(&each, catalog->webhooks);
         g_hash_table_iter_next(&each, &id, &webhook);) {
        if (!g_hash_table_contains(webhooks, id)) {
            leave_account(catalog, webhook);
            g_hash_table_iter_remove(&each);
        }
    }
}

/* One that was made between the reads of accounts and of webhooks is known by its webhooks. */
static void drop_unlisted_accounts(struct catalog *catalog, const struct catalog_update *update)
{
    g_autoptr(GHashTable) accounts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < update->accounts->len; i++)
        g_hash_table_add(accounts, update->accounts->pdata[i]);

    GHashTableIter each;
    void *id = NULL;
    void *account = NULL;
    for (g_hash_table_iter_init(&each, catalog->accounts);
         g_hash_table_iter_next(&each, &id, &account);) {
        if (!g_hash_table_contains(accounts, id) && !((struct account *)account)->webhooks.head) {
            g_hash_table_iter_remove(&each);
            catalog->revision++;
        }
    }
}

void catalog_apply(struct catalog *catalog, const struct catalog_update *update)
{
    bool was_empty = g_hash_table_size(catalog->accounts) == 0;
    for (guint i = 0; i < update->accounts->len; i++)
        ensure_account(catalog, update->accounts->pdata[i]);
    for (guint i = 0; i < update->webhooks->len; i++)
        put_webhook(catalog, update->webhooks->pdata[i]);
    if (update->is_whole && !was_empty) {
        drop_unlisted_webhooks(catalog, update);
        drop_unlisted_accounts(catalog, update);
    }
}

int64_t catalog_ordered_since(const struct catalog *catalog)
{
    return catalog->ordered_since;
}

uint64_t catalog_revision(const struct catalog *catalog)
{
    return catalog->revision;
}

unsigned catalog_account_count(const struct catalog *catalog)
{
    return g_hash_table_size(catalog->accounts);
}

const struct account *catalog_account(const struct catalog *catalog, const char *id)
{
    return g_hash_table_lookup(catalog->accounts, id);
}

struct webhook *catalog_webhook(const struct catalog *catalog, const struct uuid *id)
{
    return g_hash_table_lookup(catalog->webhooks, id);
}
