#include "producer/routes.h"

#include "common/rules/subscription.h"
#include "producer/pattern_index.h"

/* Most accounts have so few patterns that an index would only cost memory. */
#define INDEX_FROM 16

struct routes {
    uint64_t revision;
    bool needs_index;
    struct pattern_index *index;  /* made for the first match, and so in the account's own turn */
    bool has_rules;               /* a filter or a template */
    struct pointer_set *pointers; /* of those; made as the index is */
    guint count;
    struct webhook *webhooks[];
};

struct router {
    const struct catalog *catalog;
    GHashTable *accounts; /* id -> routes */
    uint64_t swept_at;    /* the catalog's revision */
};

static struct routes *routes_new(const struct account *account)
{
    guint count = account->webhooks.length;
    struct routes *routes = g_rc_box_alloc0(sizeof *routes + count * sizeof routes->webhooks[0]);
    routes->revision = account->revision;
    guint patterns = 0;
    for (const GList *link = account->webhooks.head; link; link = link->next) {
        struct webhook *webhook = webhook_ref(link->data);
        routes->webhooks[routes->count++] = webhook;
        routes->has_rules |= webhook->filter.rule || webhook->template.rule;
        if (patterns < INDEX_FROM && webhook->events)
            patterns += g_strv_length(webhook->events);
    }
    routes->needs_index = patterns >= INDEX_FROM;
    return routes;
}

struct routes *routes_ref(struct routes *routes)
{
    return g_rc_box_acquire(routes);
}

static void routes_clear(void *box)
{
    struct routes *routes = box;
    g_clear_pointer(&routes->index, pattern_index_free);
    pointer_set_free(routes->pointers);
    for (guint i = 0; i < routes->count; i++)
        webhook_unref(routes->webhooks[i]);
}

void routes_unref(struct routes *routes)
{
    if (routes)
        g_rc_box_release_full(routes, routes_clear);
}

static struct pattern_index *index_of(struct routes *routes)
{
    if (!routes->index) {
        g_autofree char ***lists = g_new(char **, routes->count);
        for (guint i = 0; i < routes->count; i++)
            lists[i] = routes->webhooks[i]->events;
        routes->index = pattern_index_new(lists, routes->count);
    }
    return routes->index;
}

static const struct pointer_set *pointers_of(struct routes *routes)
{
    if (routes->has_rules && !routes->pointers) {
        routes->pointers = pointer_set_new();
        for (guint i = 0; i < routes->count; i++)
            webhook_want(routes->webhooks[i], routes->pointers);
    }
    return routes->pointers;
}

void routes_match(struct routes *routes, struct event_view *view, int64_t appended_at,
                  GPtrArray *webhooks)
{
    const char *type = view->parts.type;
    view->parts.body.wanted = pointers_of(routes);
    const GArray *found = routes->needs_index ? pattern_index_match(index_of(routes), type) : NULL;
    for (guint i = 0; i < (found ? found->len : routes->count); i++) {
        struct webhook *webhook = routes->webhooks[found ? g_array_index(found, guint, i) : i];
        bool subscribes = found ? appended_at >= webhook->active_from
                                : webhook_subscribes(webhook, type, appended_at);
        if (subscribes && webhook_lets_through(webhook, view))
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
