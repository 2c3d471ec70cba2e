#include "producer/order/order_router.h"

#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/loader/loader.h"
#include "common/process/process.h"
#include "producer/order/line_routing.h"

#define NEED "PostgreSQL (for ordered webhooks)"
#define GATHER_MS 5
#define LOAD_BYTES ((size_t)4 * 1024 * 1024)

/* A webhook's creation is timed by PostgreSQL, and events by the brokers. */
#define CLOCK_MARGIN_MS (2 * SECOND_MS)

/* clang-format off */
static const char *const tuning[] = {
    "queued.max.messages.kbytes", "8192", /* the role has another consumer's queue too */
    "fetch.max.bytes", "4194304",
    NULL,
};
/* clang-format on */

struct order_router {
    struct stage *stage;
    char *topic;
    struct line_routing *routing;
    struct loader *loader; /* NULL until it starts */
    struct consumer *consumer;
};

struct order_router *order_router_new(struct stage *stage)
{
    struct order_router *router = g_new(struct order_router, 1);
    *router = (struct order_router){.stage = stage,
                                    .topic = topic_name(stage->settings, TOPIC_EVENTS),
                                    .routing = line_routing_new(stage->settings)};
    return router;
}

void order_router_review(struct order_router *router, const struct catalog *catalog)
{
    if (router->loader || !catalog_ordered_since(catalog) || process_stopping())
        return;
    struct loader_plan plan = {
        .reader = "order",
        .topic = router->topic,
        .need = NEED,
        .gather_for = GATHER_MS,
        .load_bytes = LOAD_BYTES,
        .handler = {line_routing_write, NULL, router->routing},
        .written = line_routing_count,
    };
    /* Its position is missing or stale after a time with no ordered webhook. */
    struct consumer_options options = {.group = GROUP_ORDER,
                                       .tuning = tuning,
                                       .skips_to =
                                           catalog_ordered_since(catalog) - CLOCK_MARGIN_MS};
    g_autoptr(GError) error = NULL;
    router->loader = loader_new(&plan, router->stage->settings, &options);
    router->consumer = stage_add_consumer(router->stage, &options, &error);
    if (router->consumer) {
        loader_start(router->loader, router->stage, router->consumer);
    } else {
        log_warn_sparingly("ordered webhooks wait: %s", error->message);
        g_clear_pointer(&router->loader, loader_free);
    }
}

void order_router_finish(struct order_router *router)
{
    if (!router->loader)
        return;
    consumer_run(router->consumer);
    loader_stop(router->loader);
}

void order_router_free(struct order_router *router)
{
    g_clear_pointer(&router->loader, loader_free);
    line_routing_free(router->routing);
    g_free(router->topic);
    g_free(router);
}
