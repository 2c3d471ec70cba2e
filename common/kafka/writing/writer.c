#include "common/kafka/writing/writer.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/kafka/writing/pending_record.h"
#include "common/kafka/writing/send_queue.h"
#include "common/process/fine_alarm.h"
#include "common/process/process.h"

#include <inttypes.h>
#include <stdatomic.h>

#define NEED "Kafka to take a record"
#define FULL_BYTES ((size_t)8 * 1024 * 1024)
#define RESEND_MS 1000

/* For each topic. Nothing waits below about 1,200 records a second, or 2,800 that are awaited. */
static const struct pace usual_pace = {.call_us = 600, .item_us = 250, .longest_us = 50000};
static const struct pace awaited_pace = {.call_us = 250, .item_us = 100, .longest_us = 2000};

/* Batches are made here, so the client lingers only for long enough to be handed a whole one. */
#define LINGER_MS "0.2"

/* For this long, records with no key go to one partition. Left alone it is twice the linger in
 * whole milliseconds, which is none, and a batch would leave as a request for each partition. */
#define STICKY_MS "10"

/* How long a refusal of rights counts against the role when no record is left to try again. */
#define REFUSAL_MS (15 * SECOND_MS)

struct writer_topic {
    char *name;
    rd_kafka_topic_t *handle; /* the present client's; NULL until needed */
    atomic_int partitions;    /* as the client last told the partitioner; 0 at first */
    struct send_queue *queue;

    rd_kafka_resp_err_t failure; /* the last */
    int resending;               /* records that have failed and are not yet written */
    int64_t refused_until;
};

struct writer {
    struct writer_options options;
    rd_kafka_t *client;
    rd_kafka_queue_t *events;
    GPtrArray *topics;
    struct bell *has_events;
    struct alarm *resend;
    struct fine_alarm *due;
    GQueue sent;     /* of pending records, like these: */
    GQueue failed;   /* to be sent again */
    GQueue returned; /* to be handed back to their senders */
    size_t bytes;
    int64_t linger_us;
    int64_t lingers_until_us; /* INT64_MAX if nothing does */
    bool has_news;            /* of failures, for the role */
};

/* KAFKA_CONFIG may have changed it. */
static int64_t linger_us_of(const rd_kafka_conf_t *conf)
{
    char text[32] = "";
    size_t size = sizeof text;
    rd_kafka_conf_get(conf, "linger.ms", text, &size);
    return (int64_t)(g_ascii_strtod(text, NULL) * G_TIME_SPAN_MILLISECOND);
}

static rd_kafka_conf_t *configure(const struct writer_options *options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* The caller's limit on bytes is the real one. */
    g_strv_builder_add_many(builder, "linger.ms", LINGER_MS, "sticky.partitioning.linger.ms",
                            STICKY_MS, "queue.buffering.max.messages", "1000000", NULL);
    if (options->tuning)
        g_strv_builder_addv(builder, (const char **)options->tuning);
    g_auto(GStrv) tuning = g_strv_builder_end(builder);
    rd_kafka_conf_t *conf =
        kafka_configure(options->settings, RD_KAFKA_PRODUCER, (const char **)tuning);
    g_autofree char *timeout = g_strdup_printf("%" PRId64, options->timeout);
    kafka_set(conf, "message.timeout.ms", timeout);
    return conf;
}

static bool open_client(struct writer *writer, GError **error)
{
    rd_kafka_conf_t *conf = configure(&writer->options);
    writer->linger_us = linger_us_of(conf);
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
    writer->client = kafka_open(RD_KAFKA_PRODUCER, conf, error);
    if (!writer->client)
        return false;
    writer->events = rd_kafka_queue_get_main(writer->client);
    kafka_ring_on_events(writer->events, writer->has_events);
    bell_ring(writer->has_events); /* for what came before the line above */
    return true;
}

static void on_failure(struct writer *writer, struct pending_record *record,
                       rd_kafka_resp_err_t failure)
{
    struct writer_topic *topic = record->topic;
    topic->failure = failure;
    if (kafka_is_refusal(failure))
        topic->refused_until = clock_steady() + REFUSAL_MS;
    topic->resending += !record->failed && !record->has_failed;
    record->has_failed = true;
    g_queue_push_tail_link(record->failed ? &writer->returned : &writer->failed, &record->link);
    writer->has_news = true;
    bell_ring(writer->has_events);
    alarm_within(writer->resend, RESEND_MS);
}

static void leave_window(struct pending_record *record)
{
    g_clear_pointer(&record->window, send_window_leave);
}

static void fail_all(struct writer *writer, GQueue *records)
{
    for (GList *link; (link = g_queue_pop_head_link(records));) {
        leave_window(link->data);
        on_failure(writer, link->data, RD_KAFKA_RESP_ERR__PURGE_INFLIGHT);
    }
}

/* What it had not reported on counts as failed. */
static void close_client(struct writer *writer)
{
    rd_kafka_queue_cb_event_enable(writer->events, NULL, NULL);
    rd_kafka_queue_destroy(writer->events);
    for (guint i = 0; i < writer->topics->len; i++) {
        struct writer_topic *topic = writer->topics->pdata[i];
        g_clear_pointer(&topic->handle, rd_kafka_topic_destroy);
        GQueue waiting = send_queue_take_all(topic->queue);
        fail_all(writer, &waiting);
    }
    g_clear_pointer(&writer->client, rd_kafka_destroy);
    fail_all(writer, &writer->sent);
}

/* Partitions as every client of ours does, and learns the count. It runs on any thread. */
static int32_t choose_partition(const rd_kafka_topic_t *handle, const void *key, size_t size,
                                int32_t partitions, void *topic, void *record)
{
    atomic_store_explicit(&((struct writer_topic *)topic)->partitions, partitions,
                          memory_order_relaxed);
    return rd_kafka_msg_partitioner_murmur2_random(handle, key, size, partitions, topic, record);
}

static rd_kafka_topic_t *handle_of(struct writer *writer, struct writer_topic *topic)
{
    if (topic->handle)
        return topic->handle;
    rd_kafka_topic_conf_t *conf = rd_kafka_default_topic_conf_dup(writer->client);
    rd_kafka_topic_conf_set_partitioner_cb(conf, choose_partition);
    rd_kafka_topic_conf_set_opaque(conf, topic);
    topic->handle = rd_kafka_topic_new(writer->client, topic->name, conf);
    if (!topic->handle)
        process_abort("cannot write to %s: %s", topic->name,
                      rd_kafka_err2str(rd_kafka_last_error()));
    return topic->handle;
}

static void produce(struct writer *writer, struct pending_record *record)
{
    rd_kafka_headers_t *headers = record->headers ? rd_kafka_headers_copy(record->headers) : NULL;
    rd_kafka_resp_err_t failure =
        rd_kafka_producev(writer->client, RD_KAFKA_V_RKT(handle_of(writer, record->topic)),
                          RD_KAFKA_V_KEY(record->key.data, record->key.size),
                          RD_KAFKA_V_VALUE((void *)record->value.data, record->value.size),
                          RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_OPAQUE(record), RD_KAFKA_V_END);
    if (!failure) {
        g_queue_push_tail_link(&writer->sent, &record->link);
        return;
    }
    g_clear_pointer(&headers, rd_kafka_headers_destroy);
    leave_window(record);
    on_failure(writer, record, failure);
}

/* NULL if the record's partition cannot be told. The client chooses the partition itself, so just
 * after the count has grown a record can wait for the answers of another, but never go astray. */
static struct send_window *send_window_of(const struct pending_record *record)
{
    struct writer_topic *topic = record->topic;
    if (!record->key.data)
        return send_queue_window(topic->queue, -1);
    int partitions = atomic_load_explicit(&topic->partitions, memory_order_relaxed);
    if (partitions == 0)
        return NULL;
    return send_queue_window(
        topic->queue, rd_kafka_msg_partitioner_murmur2(topic->handle, record->key.data,
                                                       record->key.size, partitions, NULL, NULL));
}

static void send_due(void *context)
{
    struct writer *writer = context;
    int64_t now = g_get_monotonic_time();
    if (now >= writer->lingers_until_us) {
        writer->lingers_until_us = INT64_MAX;
        rd_kafka_flush(writer->client, 0); /* wakes it: by itself it sleeps whole milliseconds */
    }
    for (guint i = 0; i < writer->topics->len; i++) {
        struct send_queue *queue = ((struct writer_topic *)writer->topics->pdata[i])->queue;
        GQueue taken = send_queue_take(queue, now);
        bool lingers = taken.head && writer->linger_us < G_TIME_SPAN_MILLISECOND;
        while (taken.head)
            produce(writer, g_queue_pop_head_link(&taken)->data);
        if (lingers)
            writer->lingers_until_us = g_get_monotonic_time() + writer->linger_us;
        fine_alarm_by(writer->due, send_queue_due(queue));
    }
    fine_alarm_by(writer->due, writer->lingers_until_us);
}

static void tell_role(struct writer *writer)
{
    writer->has_news = false;
    if (!writer->options.role)
        return;
    for (guint i = 0; i < writer->topics->len; i++) {
        const struct writer_topic *topic = writer->topics->pdata[i];
        if (topic->resending > 0 || clock_steady() < topic->refused_until) {
            g_autofree char *cause = kafka_explain(topic->failure, "Write", topic->name);
            role_lacks(writer->options.role, NEED, cause);
            alarm_within(writer->resend, RESEND_MS);
            return;
        }
    }
    role_has(writer->options.role, NEED);
}

static void hand_back_returned(struct writer *writer)
{
    for (guint left = writer->returned.length; left > 0; left--) {
        struct pending_record *record = g_queue_pop_head_link(&writer->returned)->data;
        g_autofree char *why = kafka_explain(record->topic->failure, "Write", record->topic->name);
        writer->bytes -= pending_record_weight(record);
        record->failed(record->written.context, why);
        pending_record_free(record);
    }
}

static void relieve(const struct writer *writer, bool was_full)
{
    if (was_full && !writer_is_full(writer) && writer->options.relieved.run)
        callback_run(writer->options.relieved);
}

static void resend_failed(void *context)
{
    struct writer *writer = context;
    if (kafka_needs_replacing(writer->client)) {
        close_client(writer);
        g_autoptr(GError) error = NULL;
        if (!open_client(writer, &error))
            process_abort("%s", error->message);
        bool was_full = writer_is_full(writer);
        hand_back_returned(writer); /* before a later record can go ahead of them */
        relieve(writer, was_full);
    }
    for (guint left = writer->failed.length; left > 0; left--)
        produce(writer, g_queue_pop_head_link(&writer->failed)->data);
    tell_role(writer);
}

static void on_written(struct writer *writer, struct pending_record *record)
{
    struct writer_topic *topic = record->topic;
    writer->has_news |= record->has_failed || topic->refused_until;
    topic->resending -= record->has_failed;
    topic->refused_until = 0;
    writer->bytes -= pending_record_weight(record);
    callback_run(record->written);
    pending_record_free(record);
}

static void on_report(struct writer *writer, const rd_kafka_message_t *report)
{
    struct pending_record *record = report->_private;
    g_queue_unlink(&writer->sent, &record->link);
    leave_window(record);
    if (!kafka_write_failure(report))
        on_written(writer, record);
    else if (!report->err)
        produce(writer, record); /* only in doubt, so Kafka is there to settle it */
    else
        on_failure(writer, record, report->err);
}

static void serve_events(void *context)
{
    struct writer *writer = context;
    bool was_full = writer_is_full(writer);
    for (;;) {
        g_autoptr(rd_kafka_event_t) event = rd_kafka_queue_poll(writer->events, 0);
        if (!event)
            break;
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR) {
            for (const rd_kafka_message_t *report; (report = rd_kafka_event_message_next(event));)
                on_report(writer, report);
        } else if (rd_kafka_event_error_is_fatal(event)) {
            alarm_within(writer->resend, RESEND_MS / 4);
        } else {
            /* librdkafka's own log has the brokers that cannot be reached. */
            log_debug("Kafka: %s", rd_kafka_event_error_string(event));
        }
        was_full |= writer_is_full(writer);
    }
    send_due(writer);
    if (writer->has_news)
        tell_role(writer);
    hand_back_returned(writer);
    relieve(writer, was_full);
}

static void topic_free(void *topic)
{
    send_queue_free(((struct writer_topic *)topic)->queue);
    g_free(((struct writer_topic *)topic)->name);
    g_free(topic);
}

struct writer *writer_new(uv_loop_t *loop, const struct writer_options *options, GError **error)
{
    struct writer *writer = g_new(struct writer, 1);
    *writer = (struct writer){
        .options = *options,
        .topics = g_ptr_array_new_with_free_func(topic_free),
        .has_events = bell_new(loop, (struct callback){serve_events, writer}),
        .resend = alarm_new(loop, (struct callback){resend_failed, writer}),
        .due = fine_alarm_new(loop, (struct callback){send_due, writer}),
        .lingers_until_us = INT64_MAX,
    };
    if (open_client(writer, error))
        return writer;
    writer_free(writer);
    return NULL;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    if (writer->client)
        close_client(writer);
    hand_back_returned(writer);
    while (writer->failed.head)
        pending_record_free(g_queue_pop_head_link(&writer->failed)->data);
    g_ptr_array_unref(writer->topics);
    fine_alarm_free(writer->due);
    g_free(writer);
}

struct writer_topic *writer_topic(struct writer *writer, char *name)
{
    for (guint i = 0; i < writer->topics->len; i++) {
        struct writer_topic *known = writer->topics->pdata[i];
        if (strcmp(known->name, name) == 0) {
            g_free(name);
            return known;
        }
    }
    /* A role may never have to write to a given retry topic, and says so if it does. */
    if (writer->options.watch)
        topic_watch_add(writer->options.watch, name,
                        topic_retry_delay(writer->options.settings, name) > 0);
    struct writer_topic *topic = g_new0(struct writer_topic, 1);
    topic->name = name;
    topic->queue = send_queue_new(writer->options.is_awaited ? awaited_pace : usual_pace);
    g_ptr_array_add(writer->topics, topic);
    handle_of(writer, topic); /* so that its leaders are known before the first record */
    return topic;
}

void writer_send(struct writer *writer, const struct outgoing *outgoing)
{
    writer_take(writer, pending_record_new(outgoing));
}

void writer_take(struct writer *writer, struct pending_record *record)
{
    writer->bytes += pending_record_weight(record);
    record->window = send_window_of(record);
    if (!record->window)
        produce(writer, record);
    else if (send_window_add(record->window, &record->link, g_get_monotonic_time()))
        bell_ring(writer->has_events); /* so what this turn of the loop sends goes together */
}

bool writer_is_full(const struct writer *writer)
{
    return writer->bytes >= FULL_BYTES;
}
