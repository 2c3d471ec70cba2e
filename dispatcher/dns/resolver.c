#include "dispatcher/dns/resolver.h"

#include "common/base/clock.h"
#include "dispatcher/dns/name_service.h"

#define MIN_TTL_MS (5 * SECOND_MS)
#define MAX_TTL_MS (5 * MINUTE_MS)
#define STALE_MS MINUTE_MS /* how long past its TTL an answer may serve */

struct resolver {
    struct name_service *service;
    const struct networks *exempt;
    GHashTable *hosts; /* name -> host */
};

struct host {
    struct resolution resolution;
    int64_t refresh_at;
    int64_t usable_until;
    int64_t used_at;
    bool querying;
    GQueue lookups;
};

static void on_found(void *context, const struct resolution *found)
{
    struct host *host = context;
    int64_t now = clock_steady();
    host->querying = false;
    bool has_better = found->doubtful && !host->resolution.doubtful && now < host->usable_until;
    if (found->failure || has_better) {
        host->refresh_at = now + SECOND_MS;
        if (!found->doubtful)
            host->usable_until = 0;
    } else {
        host->resolution = *found;
        host->refresh_at = now + CLAMP(found->ttl, MIN_TTL_MS, MAX_TTL_MS);
        host->usable_until = host->refresh_at + STALE_MS;
    }
    while (host->lookups.head) {
        struct dns_lookup *lookup = host->lookups.head->data;
        resolver_cancel(lookup);
        lookup->done(lookup, found);
    }
}

static struct host *host_new(struct resolver *resolver, const char *name)
{
    struct host *host = g_new0(struct host, 1);
    g_hash_table_insert(resolver->hosts, g_strdup(name), host);
    struct ip_address address;
    if (ip_parse(name, &address)) {
        bool is_allowed = ip_is_allowed(&address, resolver->exempt);
        host->resolution = (struct resolution){
            .count = is_allowed, .addresses = {address}, .blocked = !is_allowed};
        host->refresh_at = host->usable_until = INT64_MAX;
    }
    return host;
}

void resolver_find(struct resolver *resolver, const char *host, struct dns_lookup *lookup)
{
    int64_t now = clock_steady();
    struct host *known = g_hash_table_lookup(resolver->hosts, host);
    if (!known)
        known = host_new(resolver, host);
    known->used_at = now;

    bool is_usable = now < known->usable_until;
    if (is_usable) {
        lookup->done(lookup, &known->resolution);
    } else {
        lookup->link = (GList){.data = lookup};
        lookup->line = &known->lookups;
        g_queue_push_tail_link(lookup->line, &lookup->link);
    }
    if ((!is_usable || now >= known->refresh_at) && !known->querying) {
        known->querying = true;
        name_service_find(resolver->service, host, known);
    }
}

void resolver_cancel(struct dns_lookup *lookup)
{
    if (lookup->line)
        g_queue_unlink(g_steal_pointer(&lookup->line), &lookup->link);
}

void resolver_demote(struct resolver *resolver, const char *host, const struct ip_address *address)
{
    struct host *known = g_hash_table_lookup(resolver->hosts, host);
    if (!known || known->resolution.count < 2 ||
        memcmp(known->resolution.addresses, address, sizeof *address) != 0)
        return;
    struct ip_address *addresses = known->resolution.addresses;
    memmove(addresses, addresses + 1, (known->resolution.count - 1) * sizeof *address);
    addresses[known->resolution.count - 1] = *address;
}

static gboolean is_unused(void *name G_GNUC_UNUSED, void *value, void *now)
{
    const struct host *host = value;
    return !host->querying && *(const int64_t *)now - host->used_at > MAX_TTL_MS + STALE_MS;
}

static void sweep(void *resolver)
{
    int64_t now = clock_steady();
    g_hash_table_foreach_remove(((struct resolver *)resolver)->hosts, is_unused, &now);
}

struct resolver *resolver_new(uv_loop_t *loop, const struct settings *settings, GError **error)
{
    struct name_service *service = name_service_new(loop, settings, on_found, error);
    if (!service)
        return NULL;
    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){service, settings->allow_networks,
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    alarm_every(alarm_new(loop, (struct callback){sweep, resolver}), MINUTE_MS);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    name_service_free(resolver->service);
    g_hash_table_unref(resolver->hosts);
    g_free(resolver);
}
