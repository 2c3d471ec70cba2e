#include "producer/fanout.h"

#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "common/rules/delivery.h"
#include "common/rules/names.h"

#define FULL_BYTES ((size_t)8 * 1024 * 1024)

struct fanout {
    struct stage *stage;
    struct results *results;
    struct writer_topic *topic;
    struct metric *routed;
    GQueue ready; /* of flights whose bodies are written */
    size_t bytes;
    bool has_new_bodies;
};

struct target {
    struct flight *flight;
    struct uuid delivery;
    struct uuid webhook;
    int64_t webhook_version;
    bool enabled;
};

/* One event on its way. */
struct flight {
    GList link;
    struct fanout *fanout;
    struct ticket *ticket;
    size_t weight;
    int64_t appended_at;
    struct uuid body_id;
    delivery_t common; /* what its deliveries share; the texts and the body follow the targets */
    guint sent;
    guint unannounced;
    guint target_count;
    struct target targets[];
};

/* The same record and webhook must always give the same id; without a webhook, it is the body's. */
static struct uuid derive_id(const struct record *record, const struct uuid *webhook)
{
    struct {
        uint64_t partition;
        uint64_t offset;
        struct uuid webhook;
    } seed = {GUINT64_TO_BE((uint64_t)record->partition->number),
              GUINT64_TO_BE((uint64_t)record->offset), webhook ? *webhook : (struct uuid){{0}}};
    return uuid_derive(record->appended_at, span_of(&seed, sizeof seed));
}

static char *stow(char **place, const void *data, size_t size)
{
    char *copy = memcpy(*place, data, size);
    *place += size;
    return copy;
}

static struct flight *flight_new(const struct event *event, guint target_count)
{
    size_t sizes[] = {strlen(event->id) + 1, strlen(event->type) + 1,
                      strlen(event->content_type) + 1,
                      event->attributes ? strlen(event->attributes) + 1 : 0};
    size_t weight = sizeof(struct flight) + target_count * sizeof(struct target) + sizes[0] +
                    sizes[1] + sizes[2] + sizes[3] + event->body.size;
    struct flight *flight = g_malloc(weight);
    *flight = (struct flight){.link.data = flight,
                              .weight = weight,
                              .common = HOOKFLEET__V1__DELIVERY__INIT,
                              .unannounced = target_count,
                              .target_count = target_count};
    char *place = (char *)(flight->targets + target_count);
    flight->common.event_id = stow(&place, event->id, sizes[0]);
    flight->common.event_type = stow(&place, event->type, sizes[1]);
    flight->common.content_type = stow(&place, event->content_type, sizes[2]);
    if (event->attributes)
        flight->common.attributes = stow(&place, event->attributes, sizes[3]);
    flight->common.body_id = binary_of(&flight->body_id, sizeof flight->body_id);
    if (event->body.size > 0)
        flight->common.body =
            binary_of(stow(&place, event->body.data, event->body.size), event->body.size);
    return flight;
}

static delivery_t delivery_for(const struct target *target)
{
    delivery_t delivery = target->flight->common;
    delivery.id = binary_of(&target->delivery, sizeof target->delivery);
    delivery.webhook_id = binary_of(&target->webhook, sizeof target->webhook);
    delivery.webhook_version = target->webhook_version;
    return delivery;
}

static void announce(void *context)
{
    struct target *target = context;
    struct flight *flight = target->flight;
    struct fanout *fanout = flight->fanout;
    delivery_t delivery = delivery_for(target);
    Hookfleet__V1__Result result = delivery_result(&delivery);
    if (target->enabled) {
        result.next_attempt_at = flight->appended_at;
    } else {
        result.status = STATUS(SKIPPED);
        result.reason = REASON(DISABLED);
    }
    results_add(fanout->results, &result,
                (struct callback){ticket_release, ticket_hold(flight->ticket)});
    if (--flight->unannounced > 0)
        return;
    if (fanout->bytes >= FULL_BYTES)
        consumer_wake(fanout->stage->consumer);
    fanout->bytes -= flight->weight;
    ticket_release(flight->ticket);
    g_free(flight);
}

static void send_delivery(struct fanout *fanout, struct target *target)
{
    delivery_t delivery = delivery_for(target);
    struct uuid_text key = uuid_format(&target->webhook);
    writer_send(fanout->stage->writer, &(struct outgoing){.topic = fanout->topic,
                                                          .key = span_of_text(key.text),
                                                          .message = &delivery.base,
                                                          .written = {announce, target}});
}

void fanout_advance(struct fanout *fanout)
{
    while (fanout->ready.head && !writer_is_full(fanout->stage->writer)) {
        /* Taking turns keeps a large fan-out from holding up the events behind it. */
        struct flight *flight = g_queue_pop_head_link(&fanout->ready)->data;
        struct target *target = &flight->targets[flight->sent++];
        if (flight->sent < flight->target_count)
            g_queue_push_tail_link(&fanout->ready, &flight->link);
        if (target->enabled)
            send_delivery(fanout, target);
        else
            announce(target);
    }
    if (fanout->has_new_bodies)
        results_flush(fanout->results);
    fanout->has_new_bodies = false;
}

static void on_body_written(void *context)
{
    struct flight *flight = context;
    g_queue_push_tail_link(&flight->fanout->ready, &flight->link);
    consumer_wake(flight->fanout->stage->consumer);
}

void fanout_add(struct fanout *fanout, const struct record *record, struct event *event,
                const GPtrArray *webhooks)
{
    struct uuid body_id = derive_id(record, NULL);
    if (!*event->id)
        event_give_id(event, uuid_format(&body_id).text);
    struct flight *flight = flight_new(event, webhooks->len);
    flight->fanout = fanout;
    flight->ticket = record->ticket;
    flight->appended_at = record->appended_at;
    flight->body_id = body_id;
    for (guint i = 0; i < webhooks->len; i++) {
        const struct webhook *webhook = webhooks->pdata[i];
        flight->targets[i] = (struct target){flight, derive_id(record, &webhook->id), webhook->id,
                                             webhook->version, webhook->enabled};
    }
    fanout->bytes += flight->weight;
    fanout->has_new_bodies = true;
    metric_add(fanout->routed, webhooks->len);

    Hookfleet__V1__Body body = HOOKFLEET__V1__BODY__INIT;
    body.id = flight->common.body_id;
    body.content_type = flight->common.content_type;
    body.bytes = flight->common.body;
    body.attributes = flight->common.attributes;
    results_add_body(fanout->results, &body, (struct callback){on_body_written, flight});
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
    };
    return fanout;
}

void fanout_free(struct fanout *fanout)
{
    results_free(fanout->results);
    g_free(fanout);
}

bool fanout_is_full(const struct fanout *fanout)
{
    return fanout->bytes >= FULL_BYTES || writer_is_full(fanout->stage->writer);
}
