#include "common/kafka/writer.h"

#include "common/base/log.h"
#include "common/kafka/turnstile.h"
#include "common/process/process.h"

#include <stdatomic.h>

#define FULL_BYTES ((size_t)8 * 1024 * 1024)
#define RECORD_OVERHEAD 256 /* ours and librdkafka's, in memory */
#define RESEND_MS 1000

/* clang-format off */
static const char *const tuning[] = {
    "linger.ms", "1",
    "message.timeout.ms", "0",
    "queue.buffering.max.messages", "1000000", /* FULL_BYTES is the real limit */
    NULL,
};
/* clang-format on */

struct writer_topic {
    char *name;
    rd_kafka_topic_t *handle; /* the present client's; NULL until needed */
    atomic_int partitions;    /* as the client last told the partitioner; 0 at first */
    GPtrArray *turnstiles;    /* by partition */
};

struct writer {
    struct role *role;
    const struct settings *settings;
    rd_kafka_t *client;
    rd_kafka_queue_t *events;
    GPtrArray *topics;
    struct callback relieved;
    struct bell *has_events;
    struct alarm *resend;
    GQueue sent;   /* of parcels */
    GQueue failed; /* of parcels */
    size_t bytes;
    int64_t linger_us;
    bool complained;
};

struct parcel {
    GList link;
    struct writer_topic *topic;
    struct turnstile *turnstile; /* that it has yet to leave; a resend has none */
    rd_kafka_headers_t *headers;
    struct callback written;
    struct span key;
    struct span value;
    uint8_t bytes[];
};

static size_t parcel_weight(const struct parcel *parcel)
{
    return parcel->key.size + parcel->value.size + RECORD_OVERHEAD;
}

static void parcel_free(struct parcel *parcel)
{
    g_clear_pointer(&parcel->headers, rd_kafka_headers_destroy);
    g_free(parcel);
}

static void ring(rd_kafka_t *client G_GNUC_UNUSED, void *bell)
{
    bell_ring(bell);
}

/* KAFKA_CONFIG may have changed it. */
static int64_t linger_us_of(const rd_kafka_conf_t *conf)
{
    char text[32] = "";
    size_t size = sizeof text;
    rd_kafka_conf_get(conf, "linger.ms", text, &size);
    return (int64_t)(g_ascii_strtod(text, NULL) * G_TIME_SPAN_MILLISECOND);
}

static bool open_client(struct writer *writer, GError **error)
{
    rd_kafka_conf_t *conf = kafka_configure(writer->settings, RD_KAFKA_PRODUCER, tuning);
    writer->linger_us = linger_us_of(conf);
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
    writer->client = kafka_open(RD_KAFKA_PRODUCER, conf, error);
    if (!writer->client)
        return false;
    writer->events = rd_kafka_queue_get_main(writer->client);
    rd_kafka_queue_cb_event_enable(writer->events, ring, writer->has_events);
    bell_ring(writer->has_events); /* for what came before the line above */
    return true;
}

static void fail_all(struct writer *writer, GQueue *parcels)
{
    for (GList *link; (link = g_queue_pop_head_link(parcels));) {
        ((struct parcel *)link->data)->turnstile = NULL;
        g_queue_push_tail_link(&writer->failed, link);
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
        for (guint partition = 0; partition < topic->turnstiles->len; partition++)
            fail_all(writer, &((struct turnstile *)topic->turnstiles->pdata[partition])->held);
        g_ptr_array_set_size(topic->turnstiles, 0);
    }
    g_clear_pointer(&writer->client, rd_kafka_destroy);
    fail_all(writer, &writer->sent);
}

/* Partitions as every client of ours does, and learns the count. It runs on any thread. */
static int32_t choose_partition(const rd_kafka_topic_t *handle, const void *key, size_t size,
                                int32_t partitions, void *topic, void *parcel)
{
    atomic_store_explicit(&((struct writer_topic *)topic)->partitions, partitions,
                          memory_order_relaxed);
    return rd_kafka_msg_partitioner_murmur2_random(handle, key, size, partitions, topic, parcel);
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

static void on_failure(struct writer *writer, struct parcel *parcel, rd_kafka_resp_err_t failure)
{
    if (writer->failed.length == 0) {
        g_autofree char *cause =
            g_strdup_printf("%s: %s", parcel->topic->name, rd_kafka_err2str(failure));
        role_lacks(writer->role, "Kafka to take a record", cause);
        writer->complained = true;
    }
    g_queue_push_tail_link(&writer->failed, &parcel->link);
    alarm_within(writer->resend, RESEND_MS);
}

static void produce(struct writer *writer, struct parcel *parcel)
{
    rd_kafka_headers_t *headers = parcel->headers ? rd_kafka_headers_copy(parcel->headers) : NULL;
    rd_kafka_resp_err_t failure =
        rd_kafka_producev(writer->client, RD_KAFKA_V_RKT(handle_of(writer, parcel->topic)),
                          RD_KAFKA_V_KEY(parcel->key.data, parcel->key.size),
                          RD_KAFKA_V_VALUE((void *)parcel->value.data, parcel->value.size),
                          RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_OPAQUE(parcel), RD_KAFKA_V_END);
    if (!failure) {
        g_queue_push_tail_link(&writer->sent, &parcel->link);
        return;
    }
    g_clear_pointer(&headers, rd_kafka_headers_destroy);
    g_clear_pointer(&parcel->turnstile, turnstile_turn_back);
    on_failure(writer, parcel, failure);
}

/* NULL if the parcel's partition cannot be told. The client chooses the partition itself, so just
 * after the count has grown a parcel can wait for the answers of another, but never go astray. */
static struct turnstile *turnstile_of(const struct writer *writer, const struct parcel *parcel)
{
    struct writer_topic *topic = parcel->topic;
    int partitions = atomic_load_explicit(&topic->partitions, memory_order_relaxed);
    if (partitions == 0 || !parcel->key.data)
        return NULL;
    guint partition = (guint)rd_kafka_msg_partitioner_murmur2(
        topic->handle, parcel->key.data, parcel->key.size, partitions, NULL, NULL);
    while (topic->turnstiles->len <= partition) {
        struct turnstile *turnstile = g_new0(struct turnstile, 1);
        turnstile->linger_us = writer->linger_us;
        g_ptr_array_add(topic->turnstiles, turnstile);
    }
    return topic->turnstiles->pdata[partition];
}

static void leave_turnstile(struct writer *writer, struct parcel *parcel)
{
    if (!parcel->turnstile)
        return;
    GQueue released = turnstile_leave(g_steal_pointer(&parcel->turnstile), g_get_monotonic_time());
    while (released.head)
        produce(writer, g_queue_pop_head_link(&released)->data);
}

static void resend_failed(void *context)
{
    struct writer *writer = context;
    if (kafka_needs_replacing(writer->client)) {
        close_client(writer);
        g_autoptr(GError) error = NULL;
        if (!open_client(writer, &error))
            process_abort("%s", error->message);
    }
    for (guint left = writer->failed.length; left > 0; left--)
        produce(writer, g_queue_pop_head_link(&writer->failed)->data);
}

static void on_report(struct writer *writer, const rd_kafka_message_t *report)
{
    struct parcel *parcel = report->_private;
    g_queue_unlink(&writer->sent, &parcel->link);
    leave_turnstile(writer, parcel);
    if (kafka_write_failure(report)) {
        on_failure(writer, parcel, kafka_write_failure(report));
        return;
    }
    if (writer->complained && writer->failed.length == 0) {
        writer->complained = false;
        role_has(writer->role, "Kafka to take a record");
    }
    writer->bytes -= parcel_weight(parcel);
    callback_run(parcel->written);
    parcel_free(parcel);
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
            alarm_within(writer->resend, RESEND_MS);
        } else {
            /* The role's consumer reports brokers that cannot be reached. */
            log_debug("Kafka: %s", rd_kafka_event_error_string(event));
        }
        was_full |= writer_is_full(writer);
    }
    if (was_full && !writer_is_full(writer))
        callback_run(writer->relieved);
}

static void topic_free(void *topic)
{
    g_ptr_array_unref(((struct writer_topic *)topic)->turnstiles);
    g_free(((struct writer_topic *)topic)->name);
    g_free(topic);
}

struct writer *writer_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                          struct callback relieved, GError **error)
{
    struct writer *writer = g_new(struct writer, 1);
    *writer = (struct writer){
        .role = role,
        .settings = settings,
        .topics = g_ptr_array_new_with_free_func(topic_free),
        .relieved = relieved,
        .has_events = bell_new(loop, (struct callback){serve_events, writer}),
        .resend = alarm_new(loop, (struct callback){resend_failed, writer}),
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
    while (writer->failed.head)
        parcel_free(g_queue_pop_head_link(&writer->failed)->data);
    g_ptr_array_unref(writer->topics);
    g_free(writer);
}

struct writer_topic *writer_topic(struct writer *writer, char *name)
{
    struct writer_topic *topic = g_new0(struct writer_topic, 1);
    topic->name = name;
    topic->turnstiles = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(writer->topics, topic);
    handle_of(writer, topic); /* so that its leaders are known before the first record */
    return topic;
}

static struct span copy_into(uint8_t *place, struct span bytes)
{
    return bytes.data ? span_of(memcpy(place, bytes.data, bytes.size), bytes.size) : bytes;
}

void writer_send(struct writer *writer, const struct outgoing *outgoing)
{
    size_t size = outgoing->message ? protobuf_c_message_get_packed_size(outgoing->message)
                                    : outgoing->value.size;
    struct parcel *parcel = g_malloc(sizeof *parcel + outgoing->key.size + size);
    *parcel = (struct parcel){.link.data = parcel,
                              .topic = outgoing->topic,
                              .headers = outgoing->headers,
                              .written = outgoing->written};
    uint8_t *value = parcel->bytes + outgoing->key.size;
    parcel->key = copy_into(parcel->bytes, outgoing->key);
    parcel->value = outgoing->message
                        ? span_of(value, protobuf_c_message_pack(outgoing->message, value))
                        : copy_into(value, outgoing->value);
    writer->bytes += parcel_weight(parcel);
    parcel->turnstile = turnstile_of(writer, parcel);
    if (!parcel->turnstile ||
        turnstile_enter(parcel->turnstile, &parcel->link, g_get_monotonic_time()))
        produce(writer, parcel);
}

bool writer_is_full(const struct writer *writer)
{
    return writer->bytes >= FULL_BYTES;
}
