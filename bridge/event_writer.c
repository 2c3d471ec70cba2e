#include "bridge/event_writer.h"

#include "bridge/rules/write_order.h"
#include "common/kafka/topics.h"

#define NEED "Kafka to take an event"
#define FULL_BYTES ((size_t)8 * 1024 * 1024)
#define RELIEVED_BYTES (FULL_BYTES * 3 / 4)
#define EVENT_OVERHEAD 1024

/* Longer than the writer takes to replace its client. */
#define RESEND_MS 1100

struct event_writer {
    struct role *role;
    struct writer *writer;
    struct writer_topic *topic;
    struct write_order order;
    struct alarm *resend;
    struct callback relieved;
    size_t bytes;
    bool is_full;
    bool is_refused; /* the role has been told */
};

struct unwritten_event {
    struct ordered_write write; /* first, so that the two convert */
    struct event_writer *writer;
    struct ticket *ticket;
    rd_kafka_headers_t *headers;
    struct span body;
    char bytes[];
};

static size_t weight_of(const struct unwritten_event *event)
{
    return event->write.key.size + event->body.size + EVENT_OVERHEAD;
}

static void forget(struct unwritten_event *event)
{
    event->writer->bytes -= weight_of(event);
    rd_kafka_headers_destroy(event->headers);
    g_free(event);
}

static void review(struct event_writer *writer)
{
    if (writer->order.is_halted) {
        if (writer->order.unanswered == 0)
            alarm_within(writer->resend, RESEND_MS);
        return;
    }
    if (writer->is_refused)
        role_has(writer->role, NEED);
    writer->is_refused = false;
    if (writer->is_full && writer->bytes <= RELIEVED_BYTES) {
        writer->is_full = false;
        callback_run(writer->relieved);
    }
}

static void on_written(void *context)
{
    struct unwritten_event *event = context;
    struct event_writer *writer = event->writer;
    write_order_written(&writer->order, &event->write);
    ticket_release(event->ticket);
    forget(event);
    review(writer);
}

static void on_failed(void *context, const char *why)
{
    struct unwritten_event *event = context;
    struct event_writer *writer = event->writer;
    if (!writer->order.is_halted)
        role_lacks(writer->role, NEED, why);
    writer->is_refused = true;
    write_order_failed(&writer->order);
    review(writer);
}

static void hand_to_kafka(void *context, struct ordered_write *write)
{
    const struct event_writer *writer = context;
    struct unwritten_event *event = (struct unwritten_event *)write;
    writer_send(writer->writer, &(struct outgoing){.topic = writer->topic,
                                                   .key = write->key,
                                                   .value = event->body,
                                                   .headers = rd_kafka_headers_copy(event->headers),
                                                   .written = {on_written, event},
                                                   .failed = on_failed});
}

static void abandon_leavers(struct event_writer *writer)
{
    for (GList *link = writer->order.unwritten.head; link;) {
        struct unwritten_event *event = link->data;
        link = link->next;
        if (ticket_partition(event->ticket)->leaving) {
            write_order_withdraw(&writer->order, &event->write);
            ticket_abandon(event->ticket);
            forget(event);
        }
    }
}

static void resend(void *context)
{
    struct event_writer *writer = context;
    abandon_leavers(writer);
    write_order_resume(&writer->order);
    if (writer->bytes == 0)
        review(writer);
}

struct event_writer *event_writer_new(struct stage *stage, struct callback relieved, GError **error)
{
    static const char *const tuning[] = {"enable.gapless.guarantee", "true", NULL};
    struct writer_options options = {
        .settings = stage->settings, .watch = stage->topics, .tuning = tuning};
    struct writer *kafka = writer_new(stage->loop, &options, error);
    if (!kafka)
        return NULL;
    struct event_writer *writer = g_new(struct event_writer, 1);
    *writer = (struct event_writer){
        .role = stage->role,
        .writer = kafka,
        .topic = writer_topic(kafka, topic_name(stage->settings, TOPIC_EVENTS)),
        .resend = alarm_new(stage->loop, (struct callback){resend, writer}),
        .relieved = relieved,
    };
    write_order_init(&writer->order, hand_to_kafka, writer);
    return writer;
}

void event_writer_free(struct event_writer *writer)
{
    if (!writer)
        return;
    writer_free(writer->writer);
    abandon_leavers(writer);
    write_order_clear(&writer->order);
    g_free(writer);
}

static struct span copy_to(char *place, struct span bytes)
{
    return bytes.data ? span_of(memcpy(place, bytes.data, bytes.size), bytes.size) : bytes;
}

void event_writer_send(struct event_writer *writer, const struct record *record,
                       const struct mapped_event *mapped)
{
    struct unwritten_event *event = g_malloc(sizeof *event + record->key.size + mapped->body.size);
    *event = (struct unwritten_event){
        .writer = writer, .ticket = record->ticket, .headers = mapped_event_headers(mapped)};
    event->write.key = copy_to(event->bytes, record->key);
    event->body = copy_to(event->bytes + record->key.size, mapped->body);
    writer->bytes += weight_of(event);
    writer->is_full |= writer->bytes >= FULL_BYTES;
    write_order_add(&writer->order, &event->write);
}

bool event_writer_is_full(const struct event_writer *writer)
{
    return writer->is_full;
}
