#include "dispatcher/resolver.h"

#include "common/base/clock.h"
#include "dispatcher/poller.h"

#include <ares.h>

#define QUERY_TIMEOUT_MS 2000
#define QUERY_TRIES 2
#define TICK_MS 100
#define MIN_TTL_MS (5 * SECOND_MS)
#define MAX_TTL_MS (5 * MINUTE_MS)
#define STALE_MS MINUTE_MS /* how long past its TTL an answer may serve */

struct resolver {
    ares_channel channel;
    const struct networks *exempt;
    struct poller poller;
    struct alarm *tick;
    GHashTable *hosts; /* name -> host */
    int queries;
};

struct host {
    struct resolver *resolver;
    struct resolution resolution;
    int64_t refresh_at;
    int64_t usable_until;
    int64_t used_at;
    bool querying;
    GQueue lookups;
};

static void add_address(struct resolution *resolution, const struct ip_address *address,
                        const struct networks *exempt)
{
    if (resolution->count < RESOLUTION_MAX_ADDRESSES && ip_is_allowed(address, exempt))
        resolution->addresses[resolution->count++] = *address;
    resolution->blocked = resolution->count == 0;
}

/* IPv4 comes first, since many clusters have no route for IPv6. Returns the TTL. */
static int64_t read_answer(const struct ares_addrinfo *answer, const struct networks *exempt,
                           struct resolution *resolution)
{
    int64_t ttl = MAX_TTL_MS;
    for (int want_v4 = 1; want_v4 >= 0; want_v4--) {
        for (const struct ares_addrinfo_node *node = answer->nodes; node; node = node->ai_next) {
            struct ip_address address;
            if (ip_from_socket(node->ai_addr, &address) && ip_is_v4(&address) == want_v4)
                add_address(resolution, &address, exempt);
            ttl = MIN(ttl, node->ai_ttl * SECOND_MS);
        }
    }
    return MAX(ttl, MIN_TTL_MS);
}

static void on_answer(void *context, int status, int timeouts G_GNUC_UNUSED,
                      struct ares_addrinfo *answer)
{
    struct host *host = context;
    int64_t now = clock_steady();
    host->querying = false;
    host->resolver->queries--;

    struct resolution found = {0};
    int64_t ttl = status == ARES_SUCCESS ? read_answer(answer, host->resolver->exempt, &found) : 0;
    ares_freeaddrinfo(answer);
    if (found.count > 0 || found.blocked) {
        host->resolution = found;
        host->refresh_at = now + ttl;
        host->usable_until = host->refresh_at + STALE_MS;
    } else {
        found.failure = ares_strerror(status == ARES_SUCCESS ? ARES_ENODATA : status);
        found.timed_out = status == ARES_ETIMEOUT;
        host->refresh_at = now + SECOND_MS;
        if (status == ARES_ENOTFOUND || status == ARES_ENODATA)
            host->usable_until = 0;
    }
    while (host->lookups.head) {
        struct lookup *lookup = host->lookups.head->data;
        resolver_cancel(lookup);
        lookup->done(lookup, &found);
    }
}

static void query(struct resolver *resolver, const char *name, struct host *host)
{
    if (host->querying)
        return;
    host->querying = true;
    resolver->queries++;
    alarm_within(resolver->tick, TICK_MS);
    /* Sorting would connect a socket to each address, allowed or not. */
    const struct ares_addrinfo_hints hints = {
        .ai_flags = ARES_AI_NOSORT, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    ares_getaddrinfo(resolver->channel, name, NULL, &hints, on_answer, host);
}

static struct host *host_new(struct resolver *resolver, const char *name)
{
    struct host *host = g_new0(struct host, 1);
    host->resolver = resolver;
    g_hash_table_insert(resolver->hosts, g_strdup(name), host);
    struct ip_address address;
    if (ip_parse(name, &address)) {
        add_address(&host->resolution, &address, resolver->exempt);
        host->refresh_at = host->usable_until = INT64_MAX;
    }
    return host;
}

void resolver_find(struct resolver *resolver, const char *host, struct lookup *lookup)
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
    if (!is_usable || now >= known->refresh_at)
        query(resolver, host, known);
}

void resolver_cancel(struct lookup *lookup)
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

static void on_socket_state(void *resolver, ares_socket_t socket, int read, int write)
{
    /* A socket that cannot be watched makes its query time out. */
    poller_watch(&((struct resolver *)resolver)->poller, socket, 0, read, write);
}

static void on_socket_ready(void *resolver, int socket, uint32_t tag G_GNUC_UNUSED, uint32_t events)
{
    ares_process_fd(((struct resolver *)resolver)->channel,
                    events & ~(uint32_t)EPOLLOUT ? socket : ARES_SOCKET_BAD,
                    events & EPOLLOUT ? socket : ARES_SOCKET_BAD);
}

static void on_tick(void *context)
{
    struct resolver *resolver = context;
    ares_process_fd(resolver->channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
    if (resolver->queries > 0)
        alarm_within(resolver->tick, TICK_MS);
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
    g_autofree struct resolver *resolver = g_new0(struct resolver, 1);
    struct ares_options options = {.timeout = QUERY_TIMEOUT_MS,
                                   .tries = QUERY_TRIES,
                                   .sock_state_cb = on_socket_state,
                                   .sock_state_cb_data = resolver};
    int status = ares_init_options(&resolver->channel, &options,
                                   ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB);
    if (status == ARES_SUCCESS && settings->dns_servers)
        status = ares_set_servers_ports_csv(resolver->channel, settings->dns_servers);
    if (status != ARES_SUCCESS) {
        g_clear_pointer(&resolver->channel, ares_destroy);
        error_report(error, ERROR_INVALID, "HOOKFLEET_DNS_SERVERS (--dns-servers): %s",
                     ares_strerror(status));
        return NULL;
    }
    resolver->exempt = settings->allow_networks;
    resolver->poller =
        (struct poller){.ready = on_socket_ready, .done = on_tick, .context = resolver};
    poller_open(&resolver->poller, loop);
    resolver->tick = alarm_new(loop, (struct callback){on_tick, resolver});
    resolver->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    alarm_every(alarm_new(loop, (struct callback){sweep, resolver}), MINUTE_MS);
    return g_steal_pointer(&resolver);
}

void resolver_free(struct resolver *resolver)
{
    ares_destroy(resolver->channel);
    poller_close(&resolver->poller);
    g_hash_table_unref(resolver->hosts);
    g_free(resolver);
}
