/* Finds the addresses that a host may be reached at. Answers pass the outbound guard, and are
 * cached for their TTL. An answer that has just expired is used while it is refreshed. */
#pragma once

#include "common/process/loop.h"
#include "common/process/settings.h"
#include "dispatcher/dns/search.h"

/* The caller fills in `done`, and keeps this in place until it is called or cancelled. */
struct dns_lookup {
    void (*done)(struct dns_lookup *lookup, const struct resolution *resolution);
    GList link;
    GQueue *line;
};

struct resolver;
struct resolver *resolver_new(uv_loop_t *loop, const struct settings *settings, GError **error);

/* Cancel every lookup first. */
void resolver_free(struct resolver *resolver);

/* `host` may be an address. `done` may be called before this returns. */
void resolver_find(struct resolver *resolver, const char *host, struct dns_lookup *lookup);
void resolver_cancel(struct dns_lookup *lookup);

/* Notes that an address could not be reached, so that the host's others are tried first. */
void resolver_demote(struct resolver *resolver, const char *host, const struct ip_address *address);
