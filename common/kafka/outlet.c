#include "common/kafka/outlet.h"

#include "common/kafka/topics.h"

void outlet_init(struct outlet *outlet, struct writer *writer, const struct settings *settings)
{
    outlet->writer = writer;
    outlet->schedule = settings->retry_delays;
    outlet->deliveries = writer_topic(writer, topic_name(settings, TOPIC_DELIVERIES));
    for (size_t hop = 0; hop < outlet->schedule->hop_count; hop++)
        outlet->hops[hop] = writer_topic(writer, topic_of_hop(settings, hop));
}

void outlet_send(const struct outlet *outlet, const delivery_t *delivery, int64_t now,
                 struct callback written)
{
    outlet_try(outlet, delivery, now, written, NULL);
}

void outlet_try(const struct outlet *outlet, const delivery_t *delivery, int64_t now,
                struct callback written, void (*failed)(void *context, const char *why))
{
    int64_t remaining = delivery->due_at - now;
    struct uuid webhook = delivery_webhook(delivery);
    struct uuid_text key = uuid_format(&webhook);
    struct outgoing outgoing = {
        .topic = remaining > 0 ? outlet->hops[retry_next_hop(outlet->schedule, remaining)]
                               : outlet->deliveries,
        .key = span_of_text(key.text),
        .message = &delivery->base,
        .written = written,
        .failed = failed,
    };
    writer_send(outlet->writer, &outgoing);
}
