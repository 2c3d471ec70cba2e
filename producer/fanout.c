#include "producer/fanout.h"

#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "common/rules/delivery.h"
#include "common/rules/line.h"
#include "common/rules/names.h"
#include "producer/event_record.h"
#include "producer/outage.h"
#include "producer/route_trace.h"
#include "producer/turns.h"

/* After this long the loop turns, so that other accounts' events are read. */
#define SLICE_US 2000

/* Bytes cost the writer and Kafka time after the step that sends them. */
#define BYTES_A_MICROSECOND 256

/* With more events than this on their way, the load is heavy. */
#define HEAVY_FLIGHTS 200

struct fanout {
    struct stage *stage;
    struct results *results;
    struct writer_topic *topic;
    struct metric *routed;
    struct turns *turns;
    GPtrArray *matches; /* of the flight that is starting */
    guint started;      /* flights that have not ended */
};

struct target {
    struct flight *flight;
    struct uuid delivery;
    struct uuid webhook;
    int64_t webhook_version;
    bool enabled;
    const struct webhook *shaper; /* if it has a template; borrowed from the routing */
    struct uuid rendered;         /* the id of that one's result */
};

/* One event on its way. */
struct flight {
    struct job job;
    struct fanout *fanout;
    struct ticket *ticket;
    struct routing routing; /* these two last until it starts, or with templates until it ends */
    struct event_view view;
    int partition;
    int64_t appended_at;
    struct uuid body_id;
    char *account;
    int64_t key_hash;
    bool is_matched; /* by any webhook, ordered or not */
    bool is_logged;
    bool has_templates;
    delivery_t common; /* what its deliveries share; the texts and the body follow the flight */
    struct route_trace *trace;
    struct target *targets;
    guint target_count;
    guint sent;
    guint unannounced;
};

static char *stow(char **place, const void *data, size_t size)
{
    char *copy = memcpy(*place, data, size);
    *place += size;
    return copy;
}

static struct flight *flight_new(const struct record *record, const struct event *event)
{
    size_t sizes[] = {
        strlen(event->id) + 1, strlen(event->type) + 1, strlen(event->content_type) + 1,
        event->attributes ? strlen(event->attributes) + 1 : 0, strlen(event->account) + 1};
    size_t bytes = sizeof(struct flight) + event->body.size;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        bytes += sizes[i];
    struct flight *flight = g_malloc(bytes);
    *flight = (struct flight){
        .job = {{.data = flight}, record->partition, record->offset, bytes},
        .ticket = record->ticket,
        .partition = record->partition->number,
        .appended_at = record->appended_at,
        .key_hash = line_hash(record->key),
        .common = HOOKFLEET__V1__DELIVERY__INIT,
    };
    char *place = (char *)(flight + 1);
    flight->common.event_id = stow(&place, event->id, sizes[0]);
    flight->common.event_type = stow(&place, event->type, sizes[1]);
    flight->common.content_type = stow(&place, event->content_type, sizes[2]);
    if (event->attributes)
        flight->common.attributes = stow(&place, event->attributes, sizes[3]);
    flight->account = stow(&place, event->account, sizes[4]);
    flight->common.body_id = binary_of(&flight->body_id, sizeof flight->body_id);
    if (event->body.size > 0)
        flight->common.body =
            binary_of(stow(&place, event->body.data, event->body.size), event->body.size);
    return flight;
}

static void forget_routing(struct flight *flight)
{
    event_view_clear(&flight->view);
    g_clear_pointer(&flight->routing.routes, routes_unref);
    g_clear_pointer(&flight->routing.first_routes, routes_unref);
}

static void flight_end(struct flight *flight)
{
    route_trace_end(flight->trace, flight->account, &flight->common, flight->target_count);
    flight->fanout->started--;
    turns_end(flight->fanout->turns, &flight->job);
    consumer_wake(flight->fanout->stage->consumer);
    ticket_release(flight->ticket);
    forget_routing(flight);
    g_free(flight->targets);
    g_free(flight);
}

static delivery_t delivery_for(const struct target *target)
{
    delivery_t delivery = target->flight->common;
    delivery.id = binary_of(&target->delivery, sizeof target->delivery);
    delivery.webhook_id = binary_of(&target->webhook, sizeof target->webhook);
    delivery.webhook_version = target->webhook_version;
    if (target->shaper)
        delivery.body_id = binary_of(&target->rendered, sizeof target->rendered);
    return delivery;
}

static Hookfleet__V1__Body log_entry_of(const struct flight *flight)
{
    Hookfleet__V1__Body body = HOOKFLEET__V1__BODY__INIT;
    body.id = flight->common.body_id;
    body.content_type = flight->common.content_type;
    body.bytes = flight->common.body;
    body.attributes = flight->common.attributes;
    body.account = flight->account;
    body.event_id = flight->common.event_id;
    body.event_type = flight->common.event_type;
    body.matched = flight->is_matched;
    body.key_hash = flight->key_hash;
    body.offset = (uint64_t)flight->job.offset;
    return body;
}

static void announce_as(struct target *target, Hookfleet__V1__Status status,
                        Hookfleet__V1__Reason reason)
{
    struct flight *flight = target->flight;
    struct fanout *fanout = flight->fanout;
    delivery_t delivery = delivery_for(target);
    Hookfleet__V1__Result result = delivery_result(&delivery);
    result.status = status;
    result.reason = reason;
    if (status == STATUS(PENDING))
        result.next_attempt_at = flight->appended_at;
    Hookfleet__V1__Body entry = log_entry_of(flight);
    results_add_with_body(fanout->results, &result, flight->is_logged ? NULL : &entry,
                          (struct callback){ticket_release, ticket_hold(flight->ticket)});
    flight->is_logged = true;
    if (--flight->unannounced == 0)
        flight_end(flight);
}

static void announce(void *target)
{
    announce_as(target, STATUS(PENDING), REASON(NONE));
}

/* This and the next two return the bytes that they sent. */
static size_t send_delivery(struct target *target, const delivery_t *delivery)
{
    if (!target->enabled) {
        announce_as(target, STATUS(SKIPPED), REASON(DISABLED));
        return 0;
    }
    struct fanout *fanout = target->flight->fanout;
    struct uuid_text key = uuid_format(&target->webhook);
    writer_send(fanout->stage->writer, &(struct outgoing){.topic = fanout->topic,
                                                          .key = span_of_text(key.text),
                                                          .message = &delivery->base,
                                                          .written = {announce, target}});
    return delivery->body.len;
}

/* The result is written at once as a body and as a delivery, so that a fan-out holds only one. A
 * delivery with no result keeps the event as its body, for a resend to try the template again. */
static size_t send_rendered(struct target *target)
{
    struct flight *flight = target->flight;
    g_autoptr(GBytes) rendered = webhook_render(target->shaper, &flight->view, NULL);
    if (!rendered) {
        target->shaper = NULL;
        announce_as(target, STATUS(FAILED), REASON(OVERSIZED));
        return 0;
    }
    target->rendered = rendered_body_id(&target->delivery);
    delivery_t delivery = delivery_for(target);
    Hookfleet__V1__Body body = HOOKFLEET__V1__BODY__INIT;
    body.id = delivery.body_id;
    body.webhook_id = delivery.webhook_id;
    body.attributes = delivery.attributes;
    body.content_type = delivery.content_type = RENDERED_CONTENT_TYPE;
    body.bytes = delivery.body =
        binary_of(g_bytes_get_data(rendered, NULL), g_bytes_get_size(rendered));
    results_add_body(flight->fanout->results, &body,
                     (struct callback){ticket_release, ticket_hold(flight->ticket)});
    return body.bytes.len + send_delivery(target, &delivery);
}

static size_t flight_send_next(struct flight *flight)
{
    struct target *target = &flight->targets[flight->sent++];
    if (flight->sent < flight->target_count)
        turns_resume(flight->fanout->turns, &flight->job);
    if (target->shaper)
        return send_rendered(target);
    delivery_t delivery = delivery_for(target);
    return send_delivery(target, &delivery);
}

/* Those are order/'s. */
static void drop_ordered(GPtrArray *webhooks)
{
    guint kept = 0;
    for (guint i = 0; i < webhooks->len; i++) {
        if (((const struct webhook *)webhooks->pdata[i])->ordering == ORDERING_NONE)
            webhooks->pdata[kept++] = webhooks->pdata[i];
    }
    g_ptr_array_set_size(webhooks, (int)kept);
}

static void find_targets(struct flight *flight)
{
    struct fanout *fanout = flight->fanout;
    const delivery_t *common = &flight->common;
    struct event_view *view = &flight->view;
    *view = event_view_of(common->event_id, common->event_type, span_of_binary(common->body),
                          common->attributes, NULL);
    GPtrArray *webhooks = fanout->matches;
    g_ptr_array_set_size(webhooks, 0);
    routes_match(flight->routing.routes, view, flight->appended_at, webhooks);
    if (flight->routing.is_replay)
        outage_keep_missed(flight->routing.first_routes, view, flight->appended_at, webhooks);
    flight->is_matched = webhooks->len > 0;
    drop_ordered(webhooks);

    flight->target_count = flight->unannounced = webhooks->len;
    flight->targets = g_new(struct target, webhooks->len);
    for (guint i = 0; i < webhooks->len; i++) {
        const struct webhook *webhook = webhooks->pdata[i];
        struct uuid delivery = event_record_derive_id(flight->partition, flight->job.offset,
                                                      flight->appended_at, &webhook->id);
        flight->targets[i] = (struct target){
            flight,           delivery,
            webhook->id,      webhook->version,
            webhook->enabled, .shaper = webhook_has_template(webhook) ? webhook : NULL};
        flight->has_templates |= webhook_has_template(webhook);
    }
    size_t scan_bytes = flight->has_templates ? json_body_bytes(&view->parts.body) : 0;
    if (!flight->has_templates)
        forget_routing(flight);
    turns_grow(fanout->turns, &flight->job, webhooks->len * sizeof(struct target) + scan_bytes);
    metric_add(fanout->routed, webhooks->len);
}

/* An event that is recorded together with a delivery needs no index entry for its id. In a heavy
 * load the two would lie far apart, so the event then waits to go with its first announcement. */
static size_t flight_start(struct flight *flight)
{
    struct fanout *fanout = flight->fanout;
    flight->is_logged = flight->routing.first_routes != NULL;
    size_t sent = flight->is_logged ? 0 : flight->common.body.len;
    find_targets(flight);
    bool waits =
        ++fanout->started > HEAVY_FLIGHTS && flight->target_count > 0 && !flight->has_templates;
    if (!flight->is_logged && !waits) {
        Hookfleet__V1__Body entry = log_entry_of(flight);
        results_add_body(fanout->results, &entry,
                         (struct callback){ticket_release, ticket_hold(flight->ticket)});
        flight->is_logged = true;
    }
    if (flight->target_count > 0)
        turns_resume(flight->fanout->turns, &flight->job);
    else
        flight_end(flight);
    return sent;
}

void fanout_advance(struct fanout *fanout)
{
    int64_t now = g_get_monotonic_time();
    int64_t slice_end = now + SLICE_US;
    bool starts = false;
    for (struct job *job; now < slice_end && !writer_is_full(fanout->stage->writer) &&
                          (job = turns_next(fanout->turns, &starts));) {
        int64_t began = now;
        size_t sent = starts ? flight_start(job->link.data) : flight_send_next(job->link.data);
        now = g_get_monotonic_time();
        turns_charge(fanout->turns, now - began + (int64_t)(sent / BYTES_A_MICROSECOND));
    }
    if (now >= slice_end)
        consumer_wake(fanout->stage->consumer);
}

void fanout_add(struct fanout *fanout, const struct record *record, struct event *event,
                struct routing routing)
{
    struct uuid body_id = event_record_identify(record, event);
    struct flight *flight = flight_new(record, event);
    flight->fanout = fanout;
    flight->body_id = body_id;
    flight->trace = route_trace_begin(record, &body_id, &flight->common);
    flight->routing = routing;
    routes_ref(routing.routes);
    if (routing.first_routes)
        routes_ref(routing.first_routes);
    turns_add(fanout->turns, event->account, &flight->job);
}

void fanout_abandon(struct fanout *fanout, const struct partition *partition)
{
    GQueue withdrawn = turns_withdraw(fanout->turns, partition);
    while (withdrawn.head) {
        struct flight *flight = g_queue_pop_head_link(&withdrawn)->data;
        ticket_abandon(flight->ticket);
        forget_routing(flight);
        g_free(flight->trace);
        g_free(flight);
    }
}

struct fanout *fanout_new(struct stage *stage, const struct settings *settings)
{
    struct fanout *fanout = g_new(struct fanout, 1);
    *fanout = (struct fanout){
        .stage = stage,
        .results = results_new(stage->loop, stage->writer, settings),
        .topic = writer_topic(stage->writer, topic_name(settings, TOPIC_DELIVERIES)),
        .routed = metric_counter("hookfleet_deliveries_routed_total",
                                 "Deliveries made from events.", NULL),
        .turns = turns_new(),
        .matches = g_ptr_array_new(),
    };
    return fanout;
}

void fanout_free(struct fanout *fanout)
{
    results_free(fanout->results);
    turns_free(fanout->turns);
    g_ptr_array_unref(fanout->matches);
    g_free(fanout);
}

bool fanout_is_full(const struct fanout *fanout)
{
    return turns_are_full(fanout->turns);
}
