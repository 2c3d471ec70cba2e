#include "producer/outage.h"

/* How far apart the clocks of Kafka and PostgreSQL may be. */
#define CLOCK_MARGIN_MS MINUTE_MS

struct outage *outage_new(int64_t first)
{
    struct outage *outage = g_new(struct outage, 1);
    *outage = (struct outage){.first = first, .end = first};
    outage->used =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)routes_unref);
    return outage;
}

void outage_free(struct outage *outage)
{
    g_hash_table_unref(outage->used);
    g_free(outage);
}

void outage_note(struct outage *outage, int64_t offset, const char *account, struct routes *routes)
{
    outage->end = offset + 1;
    /* Should the account change midway, the older routes can only cause a repeat. */
    if (!g_hash_table_contains(outage->used, account))
        g_hash_table_insert(outage->used, g_strdup(account), routes ? routes_ref(routes) : NULL);
}

bool outage_was_harmless(const struct outage *outage, struct router *router)
{
    GHashTableIter each;
    void *account = NULL;
    void *routes = NULL;
    for (g_hash_table_iter_init(&each, outage->used);
         g_hash_table_iter_next(&each, &account, &routes);) {
        if (!routes || routes != router_routes(router, account))
            return false;
    }
    return true;
}

/* `as_routed` is the webhook as the event met it the first time, if it did. One that was wrongly
 * taken for disabled has only a SKIPPED delivery, which the real one replaces. */
static bool was_missed(const struct webhook *webhook, const struct webhook *as_routed,
                       int64_t appended_at)
{
    int64_t latest = appended_at + CLOCK_MARGIN_MS;
    if (!as_routed)
        return webhook->created_at <= latest;
    return !as_routed->enabled && webhook->enabled && webhook->updated_at <= latest;
}

void outage_keep_missed(const struct outage *outage, const char *account, const char *type,
                        int64_t appended_at, GPtrArray *webhooks)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    const struct routes *routes = g_hash_table_lookup(outage->used, account);
    if (routes)
        routes_match(routes, type, appended_at, reached);
    g_autoptr(GHashTable) by_id = g_hash_table_new(uuid_hash, uuid_equal);
    for (guint i = 0; i < reached->len; i++)
        g_hash_table_insert(by_id, &((struct webhook *)reached->pdata[i])->id, reached->pdata[i]);

    for (guint i = webhooks->len; i-- > 0;) {
        const struct webhook *webhook = webhooks->pdata[i];
        if (!was_missed(webhook, g_hash_table_lookup(by_id, &webhook->id), appended_at))
            g_ptr_array_remove_index_fast(webhooks, i);
    }
}
