/* Which webhooks an event goes to. No I/O. */
#pragma once

#include "common/rules/catalog.h"
#include "common/rules/event_view.h"

/* One account's subscriptions at one moment. Reference counted, and never changed. */
struct routes;
struct routes *routes_ref(struct routes *routes);
void routes_unref(struct routes *routes); /* takes NULL too */

/* Adds to `webhooks` each one that takes the event, borrowed from `routes`. The view must be unused
 * and have no pointers. It gets those of all these webhooks, and so must not outlast `routes`. */
void routes_match(struct routes *routes, struct event_view *view, int64_t appended_at,
                  GPtrArray *webhooks);

/* Makes an account's routes when they are first needed, and again when it has changed. */
struct router;
struct router *router_new(const struct catalog *catalog);
void router_free(struct router *router);

/* NULL for an unknown account. Borrowed until the catalog changes. */
struct routes *router_routes(struct router *router, const char *account_id);

/* Lets go of routes that the catalog has left behind, and so of webhooks that only they hold. */
void router_sweep(struct router *router);
