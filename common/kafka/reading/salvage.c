#include "common/kafka/reading/salvage.h"

#include "common/process/process.h"

struct salvage {
    const struct member *member;
    struct bell *readable;
    rd_kafka_t *client;
    rd_kafka_queue_t *queue;
    rd_kafka_topic_t *topic; /* NULL while it is stopped */
    int partition;
};

struct salvage *salvage_new(const struct member *member, struct bell *readable)
{
    struct salvage *salvage = g_new(struct salvage, 1);
    *salvage = (struct salvage){.member = member, .readable = readable};
    return salvage;
}

void salvage_free(struct salvage *salvage)
{
    salvage_stop(salvage);
    if (salvage->client) {
        rd_kafka_queue_cb_event_enable(salvage->queue, NULL, NULL);
        rd_kafka_queue_destroy(salvage->queue);
        rd_kafka_destroy(salvage->client);
    }
    g_free(salvage);
}

static void open_client(struct salvage *salvage)
{
    const struct member *member = salvage->member;
    g_autofree char *limit = g_strdup_printf("%d", SALVAGE_MAX_MB * 1024 * 1024);
    rd_kafka_conf_t *conf =
        kafka_configure(member->options.cluster ?: member->settings, RD_KAFKA_CONSUMER, NULL);
    kafka_set(conf, "receive.message.max.bytes", limit);
    kafka_set(conf, "max.partition.fetch.bytes", "1"); /* a broker always sends one whole batch */
    kafka_set(conf, "queued.min.messages", "1");
    kafka_set(conf, "enable.partition.eof", "true");
    g_autoptr(GError) error = NULL;
    salvage->client = kafka_open(RD_KAFKA_CONSUMER, conf, &error);
    if (!salvage->client)
        process_abort("%s", error->message);
    salvage->queue = rd_kafka_queue_new(salvage->client);
    kafka_ring_on_events(salvage->queue, salvage->readable);
}

void salvage_start(struct salvage *salvage, const struct partition *partition)
{
    salvage_stop(salvage);
    if (!salvage->client)
        open_client(salvage);
    rd_kafka_poll(salvage->client, 0); /* or error events would pile up */
    salvage->topic = rd_kafka_topic_new(salvage->client, partition->topic, NULL);
    salvage->partition = partition->number;
    rd_kafka_consume_start_queue(salvage->topic, partition->number, partition->ledger.next,
                                 salvage->queue);
}

void salvage_stop(struct salvage *salvage)
{
    if (!salvage->topic)
        return;
    rd_kafka_consume_stop(salvage->topic, salvage->partition);
    g_clear_pointer(&salvage->topic, rd_kafka_topic_destroy);
    for (rd_kafka_event_t *left; (left = rd_kafka_queue_poll(salvage->queue, 0));)
        rd_kafka_event_destroy(left);
}

rd_kafka_event_t *salvage_poll(struct salvage *salvage, bool *ends_batch)
{
    rd_kafka_event_t *event = rd_kafka_queue_poll(salvage->queue, 0);
    *ends_batch = rd_kafka_queue_length(salvage->queue) == 0;
    return event;
}
