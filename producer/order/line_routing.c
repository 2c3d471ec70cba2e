#include "producer/order/line_routing.h"

#include "common/base/clock.h"
#include "common/db/changes.h"
#include "common/process/metrics.h"
#include "common/rules/line.h"
#include "producer/event_record.h"
#include "producer/order/line_writer.h"
#include "producer/route_trace.h"
#include "producer/routes.h"

struct line_routing {
    const char *default_account;
    struct metric *routed;
    struct metric *delay;

    /* The worker's, during a write. */
    struct catalog *catalog;
    struct changes_cursor cursor;
    struct router *router;
    GPtrArray *matches;
    guint deliveries;
    int64_t oldest_at; /* of the load's records; 0 if it has none */
};

struct line_routing *line_routing_new(const struct settings *settings)
{
    struct line_routing *routing = g_new(struct line_routing, 1);
    *routing = (struct line_routing){
        .default_account = settings->default_account,
        .routed = metric_counter("hookfleet_deliveries_routed_total",
                                 "Deliveries made from events.", NULL),
        .delay = metric_gauge("hookfleet_order_delay_seconds",
                              "Age of the oldest event last routed to ordered webhooks.", NULL),
        .catalog = catalog_new(),
        .matches = g_ptr_array_new(),
    };
    routing->router = router_new(routing->catalog);
    return routing;
}

void line_routing_free(struct line_routing *routing)
{
    g_ptr_array_unref(routing->matches);
    router_free(routing->router);
    catalog_free(routing->catalog);
    g_free(routing);
}

static bool refresh(struct line_routing *routing, struct db *db, GError **error)
{
    struct catalog_update update;
    catalog_update_init(&update);
    bool read = changes_read_ordered(db, &routing->cursor, routing->catalog, &update, error);
    if (read)
        catalog_apply(routing->catalog, &update);
    catalog_update_clear(&update);
    router_sweep(routing->router);
    return read;
}

/* As in fanout.c, a delivery whose template gives no result keeps the event as its body. */
static bool add_delivery(struct line_writer *writer, const struct webhook *webhook,
                         struct event_view *view, delivery_t delivery, const struct uuid *id,
                         int64_t line, GError **error)
{
    struct lined lined = {&delivery, line, .ending = webhook->enabled ? NULL : "disabled"};
    struct uuid rendered_id = rendered_body_id(id);
    g_autoptr(GBytes) rendered =
        webhook_has_template(webhook) ? webhook_render(webhook, view, NULL) : NULL;
    delivery.id = binary_of(id, sizeof *id);
    delivery.webhook_id = binary_of(&webhook->id, sizeof webhook->id);
    delivery.webhook_version = webhook->version;
    if (rendered) {
        lined.has_own_body = true;
        delivery.body_id = binary_of(&rendered_id, sizeof rendered_id);
        delivery.content_type = RENDERED_CONTENT_TYPE;
        delivery.body = binary_of(g_bytes_get_data(rendered, NULL), g_bytes_get_size(rendered));
    } else if (webhook_has_template(webhook)) {
        lined.ending = "oversized";
    }
    return line_writer_add(writer, &lined, error);
}

static bool route_event(struct line_routing *routing, struct line_writer *writer,
                        const struct record *record, struct event *event, GError **error)
{
    struct routes *routes = router_routes(routing->router, event->account);
    if (!routes)
        return true;
    struct uuid body_id = event_record_identify(record, event);
    g_auto(event_view_t) view =
        event_view_of(event->id, event->type, event->body, event->attributes, NULL);
    g_ptr_array_set_size(routing->matches, 0);
    routes_match(routes, &view, record->appended_at, routing->matches);
    if (routing->matches->len == 0)
        return true;

    delivery_t common = HOOKFLEET__V1__DELIVERY__INIT;
    common.event_id = event->id;
    common.event_type = event->type;
    common.content_type = event->content_type;
    common.body_id = binary_of(&body_id, sizeof body_id);
    common.body = binary_of(event->body.data, event->body.size);
    common.attributes = event->attributes;
    struct route_trace *trace = route_trace_begin(record, &body_id, &common);
    struct event_parts parts = event_record_parts(record, event);
    int64_t key_hash = line_hash(record->key);

    bool added = true;
    for (guint i = 0; added && i < routing->matches->len; i++) {
        const struct webhook *webhook = routing->matches->pdata[i];
        struct uuid id = event_record_derive_id(record->partition->number, record->offset,
                                                record->appended_at, &webhook->id);
        id = uuid_ranked(id, (uint64_t)record->offset); /* a recovery sorts by id */
        added = add_delivery(writer, webhook, &view, common, &id,
                             line_choose(webhook, &parts, key_hash, &id), error);
    }
    route_trace_end(trace, event->account, &common, routing->matches->len);
    routing->deliveries += routing->matches->len;
    return added;
}

bool line_routing_write(void *line_routing, struct db *db, const struct cargo *cargo,
                        GError **error)
{
    struct line_routing *routing = line_routing;
    routing->deliveries = 0;
    routing->oldest_at = 0;
    if (cargo->record_count == 0)
        return true;
    g_autoptr(line_writer_t) writer = line_writer_new(db);
    bool routed = refresh(routing, db, error);
    for (guint i = 0; routed && i < cargo->record_count; i++) {
        routing->oldest_at = MIN(routing->oldest_at ?: INT64_MAX, cargo->records[i].appended_at);
        struct event event;
        if (!event_record_parse(&cargo->records[i], routing->default_account, &event, NULL))
            continue;
        routed = route_event(routing, writer, &cargo->records[i], &event, error);
        event_clear(&event);
    }
    return routed && line_writer_finish(writer, error);
}

void line_routing_count(void *line_routing, int64_t took G_GNUC_UNUSED)
{
    const struct line_routing *routing = line_routing;
    metric_add(routing->routed, routing->deliveries);
    int64_t delay = routing->oldest_at ? MAX(clock_now() - routing->oldest_at, 0) : 0;
    metric_set(routing->delay, (double)delay / SECOND_MS);
}
