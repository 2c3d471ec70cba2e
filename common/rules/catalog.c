#include "common/rules/catalog.h"

struct catalog {
    GHashTable *accounts;
    GHashTable *webhooks; /* with the deleted */
    uint64_t revision;
};

struct webhook *webhook_new(void)
{
    return g_rc_box_new0(struct webhook);
}

struct webhook *webhook_ref(struct webhook *webhook)
{
    return g_rc_box_acquire(webhook);
}

static void webhook_clear(void *box)
{
    struct webhook *webhook = box;
    g_free(webhook->account);
    g_strfreev(webhook->events);
    g_free(webhook->url);
    g_bytes_unref(webhook->secrets);
    g_free((char *)webhook->signature.signed_content);
    g_free((char *)webhook->signature.signature_format);
    g_free((char *)webhook->signature.signature_header);
    g_free((char *)webhook->signature.timestamp_header);
    g_free(webhook->retry.waits);
}

void webhook_unref(struct webhook *webhook)
{
    g_rc_box_release_full(webhook, webhook_clear);
}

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
    if (webhook->deleted)
        return;
    struct account *account = g_hash_table_lookup(catalog->accounts, webhook->account);
    g_queue_unlink(&account->webhooks, &webhook->in_account);
    account->revision = ++catalog->revision;
}

static void put_webhook(struct catalog *catalog, struct webhook *webhook)
{
    struct webhook *old = catalog_webhook(catalog, &webhook->id);
    /* A database restored from a backup hands out the same versions again. */
    if (old && old->version == webhook->version && old->updated_at == webhook->updated_at)
        return;
    if (old)
        leave_account(catalog, old);
    g_hash_table_replace(catalog->webhooks, &webhook->id, webhook_ref(webhook));
    struct account *account = ensure_account(catalog, webhook->account);
    if (!webhook->deleted) {
        webhook->in_account = (GList){.data = webhook};
        g_queue_push_tail_link(&account->webhooks, &webhook->in_account);
        account->revision = ++catalog->revision;
    }
}

static void drop_unlisted(struct catalog *catalog, const struct catalog_update *update)
{
    g_autoptr(GHashTable) webhooks = g_hash_table_new(uuid_hash, uuid_equal);
    g_autoptr(GHashTable) accounts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < update->accounts->len; i++)
        g_hash_table_add(accounts, update->accounts->pdata[i]);
    for (guint i = 0; i < update->webhooks->len; i++) {
        struct webhook *webhook = update->webhooks->pdata[i];
        g_hash_table_add(webhooks, &webhook->id);
        g_hash_table_add(accounts, webhook->account);
    }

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
    for (g_hash_table_iter_init(&each, catalog->accounts);
         g_hash_table_iter_next(&each, &id, NULL);) {
        if (!g_hash_table_contains(accounts, id))
            g_hash_table_iter_remove(&each);
    }
}

void catalog_apply(struct catalog *catalog, const struct catalog_update *update)
{
    bool was_empty = g_hash_table_size(catalog->accounts) == 0;
    for (guint i = 0; i < update->accounts->len; i++)
        ensure_account(catalog, update->accounts->pdata[i]);
    for (guint i = 0; i < update->webhooks->len; i++)
        put_webhook(catalog, update->webhooks->pdata[i]);
    if (update->is_whole && !was_empty)
        drop_unlisted(catalog, update);
}

const struct account *catalog_account(const struct catalog *catalog, const char *id)
{
    return g_hash_table_lookup(catalog->accounts, id);
}

struct webhook *catalog_webhook(const struct catalog *catalog, const struct uuid *id)
{
    return g_hash_table_lookup(catalog->webhooks, id);
}
