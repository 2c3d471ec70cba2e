#include "producer/routes.h"

#include "common/rules/event.h"

/* Most accounts have so few webhooks that an index would only cost memory. */
#define INDEX_FROM 8

struct routes {
    uint64_t revision;
    GHashTable *by_type; /* NULL, or type -> the webhooks that name it and have no glob */
    guint count;
    guint unindexed; /* these come first */
    struct webhook *webhooks[];
};

struct router {
    const struct catalog *catalog;
    GHashTable *accounts; /* id -> routes */
    uint64_t swept_at;    /* the catalog's revision */
};

static bool names_only(const struct webhook *webhook)
{
    for (char **pattern = webhook->events; pattern && *pattern; pattern++) {
        if (strchr(*pattern, '*'))
            return false;
    }
    return webhook->events != NULL;
}

static void index_by_type(struct routes *routes, struct webhook *webhook)
{
    if (!routes->by_type)
        routes->by_type =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (char **type = webhook->events; *type; type++) {
        GPtrArray *list = g_hash_table_lookup(routes->by_type, *type);
        if (!list)
            g_hash_table_insert(routes->by_type, *type, list = g_ptr_array_sized_new(1));
        if (list->len == 0 || list->pdata[list->len - 1] != webhook) /* it may name a type twice */
            g_ptr_array_add(list, webhook);
    }
}

static struct routes *routes_new(const struct account *account)
{
    guint count = account->webhooks.length;
    struct routes *routes = g_rc_box_alloc0(sizeof *routes + count * sizeof routes->webhooks[0]);
    routes->revision = account->revision;
    routes->count = count;
    guint first_indexed = count;
    for (const GList *link = account->webhooks.head; link; link = link->next) {
        struct webhook *webhook = webhook_ref(link->data);
        bool is_indexed = count >= INDEX_FROM && names_only(webhook);
        routes->webhooks[is_indexed ? --first_indexed : routes->unindexed++] = webhook;
        if (is_indexed)
            index_by_type(routes, webhook);
    }
    return routes;
}

struct routes *routes_ref(struct routes *routes)
{
    return g_rc_box_acquire(routes);
}

static void routes_clear(void *box)
{
    struct routes *routes = box;
    g_clear_pointer(&routes->by_type, g_hash_table_unref);
    for (guint i = 0; i < routes->count; i++)
        webhook_unref(routes->webhooks[i]);
}

void routes_unref(struct routes *routes)
{
    if (routes)
        g_rc_box_release_full(routes, routes_clear);
}

static bool subscribes(const struct webhook *webhook, const char *type)
{
    for (char **pattern = webhook->events; pattern && *pattern; pattern++) {
        if (event_type_matches(*pattern, type))
            return true;
    }
    return !webhook->events;
}

void routes_match(const struct routes *routes, const char *type, int64_t appended_at,
                  GPtrArray *webhooks)
{
    const GPtrArray *named = routes->by_type ? g_hash_table_lookup(routes->by_type, type) : NULL;
    for (guint i = 0; named && i < named->len; i++) {
        struct webhook *webhook = named->pdata[i];
        if (appended_at >= webhook->active_from)
            g_ptr_array_add(webhooks, webhook);
    }
    for (guint i = 0; i < routes->unindexed; i++) {
        struct webhook *webhook = routes->webhooks[i];
        if (appended_at >= webhook->active_from && subscribes(webhook, type))
            g_ptr_array_add(webhooks, webhook);
    }
}

struct router *router_new(const struct catalog *catalog)
{
    struct router *router = g_new0(struct router, 1);
    router->catalog = catalog;
    router->accounts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)routes_unref);
    return router;
}

void router_free(struct router *router)
{
    g_hash_table_unref(router->accounts);
    g_free(router);
}

struct routes *router_routes(struct router *router, const char *account_id)
{
    const struct account *account = catalog_account(router->catalog, account_id);
    if (!account)
        return NULL;
    struct routes *routes = g_hash_table_lookup(router->accounts, account_id);
    if (!routes || routes->revision != account->revision) {
        routes = routes_new(account);
        g_hash_table_insert(router->accounts, g_strdup(account_id), routes);
    }
    return routes;
}

static gboolean is_outdated(void *account_id, void *routes, void *catalog)
{
    const struct account *account = catalog_account(catalog, account_id);
    return !account || account->revision != ((const struct routes *)routes)->revision;
}

void router_sweep(struct router *router)
{
    if (router->swept_at != catalog_revision(router->catalog))
        g_hash_table_foreach_remove(router->accounts, is_outdated, (void *)router->catalog);
    router->swept_at = catalog_revision(router->catalog);
}
