#include "common/kafka/writing/delivery_writer.h"

#include "common/kafka/topics.h"

void delivery_writer_init(struct delivery_writer *delivery_writer, struct writer *writer,
                          const struct settings *settings)
{
    delivery_writer->writer = writer;
    delivery_writer->schedule = settings->retry_delays;
    delivery_writer->deliveries = writer_topic(writer, topic_name(settings, TOPIC_DELIVERIES));
    for (size_t hop = 0; hop < delivery_writer->schedule->hop_count; hop++)
        delivery_writer->hops[hop] = writer_topic(writer, topic_of_hop(settings, hop));
}

void delivery_writer_send(const struct delivery_writer *delivery_writer, const delivery_t *delivery,
                          int64_t now, struct callback written)
{
    delivery_writer_try(delivery_writer, delivery, now, written, NULL);
}

void delivery_writer_try(const struct delivery_writer *delivery_writer, const delivery_t *delivery,
                         int64_t now, struct callback written,
                         void (*failed)(void *context, const char *why))
{
    int64_t remaining = delivery->due_at - now;
    struct uuid webhook = delivery_webhook(delivery);
    struct uuid_text key = uuid_format(&webhook);
    struct outgoing outgoing = {
        .topic = remaining > 0
                     ? delivery_writer->hops[retry_next_hop(delivery_writer->schedule, remaining)]
                     : delivery_writer->deliveries,
        .key = span_of_text(key.text),
        .message = &delivery->base,
        .written = written,
        .failed = failed,
    };
    writer_send(delivery_writer->writer, &outgoing);
}
