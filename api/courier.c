#include "api/courier.h"

#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/process/process.h"

#include <stdatomic.h>

#define POLL_MS 250
#define CHECK_MS 1000

struct courier {
    const struct settings *settings;
    GRWLock lock; /* over `client`, which only `thread` replaces */
    rd_kafka_t *client;
    GThread *thread;
    atomic_bool stopping;
};

struct receipt {
    void (*done)(void *context, const char *problem);
    void *context;
};

static void settle(struct receipt *receipt, rd_kafka_resp_err_t code)
{
    if (code)
        log_warn_sparingly("Kafka did not take a record: %s", rd_kafka_err2str(code));
    receipt->done(receipt->context, code ? rd_kafka_err2str(code) : NULL);
    g_free(receipt);
}

static void on_report(rd_kafka_t *client G_GNUC_UNUSED, const rd_kafka_message_t *message,
                      void *opaque G_GNUC_UNUSED)
{
    settle(message->_private, kafka_write_failure(message));
}

static void on_error(rd_kafka_t *client G_GNUC_UNUSED, int code G_GNUC_UNUSED, const char *reason,
                     void *opaque G_GNUC_UNUSED)
{
    log_warn_sparingly("Kafka: %s", reason);
}

static rd_kafka_t *open_client(const struct settings *settings, GError **error)
{
    /* A caller is waiting for each record, so none lingers. */
    static const char *const tuning[] = {"linger.ms", "0", "queue.buffering.max.kbytes", "65536",
                                         NULL};
    rd_kafka_conf_t *conf = kafka_configure(settings, RD_KAFKA_PRODUCER, tuning);
    kafka_set(conf, "message.timeout.ms", "10000");
    kafka_set(conf, "allow.auto.create.topics", "false");
    rd_kafka_conf_set_dr_msg_cb(conf, on_report);
    rd_kafka_conf_set_error_cb(conf, on_error);
    return kafka_open(RD_KAFKA_PRODUCER, conf, error);
}

/* Every record is reported on first, since a caller waits for each. */
static void close_client(rd_kafka_t *client)
{
    while (rd_kafka_outq_len(client) > 0) {
        rd_kafka_purge(client, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
        rd_kafka_poll(client, POLL_MS);
    }
    rd_kafka_destroy(client);
}

static void replace_client(struct courier *courier)
{
    g_autoptr(GError) error = NULL;
    rd_kafka_t *old = courier->client;
    rd_kafka_t *fresh = open_client(courier->settings, &error);
    if (!fresh)
        process_abort("%s", error->message);
    g_rw_lock_writer_lock(&courier->lock);
    courier->client = fresh;
    g_rw_lock_writer_unlock(&courier->lock);
    close_client(old);
}

static void *serve_reports(void *argument)
{
    struct courier *courier = argument;
    log_set_role("api");
    while (!courier->stopping) {
        rd_kafka_poll(courier->client, POLL_MS);
        if (kafka_needs_replacing(courier->client)) {
            replace_client(courier);
            process_sleep(POLL_MS); /* the next may fail at once too */
        }
    }
    return NULL;
}

struct courier *courier_new(const struct settings *settings, GError **error)
{
    rd_kafka_t *client = open_client(settings, error);
    if (!client)
        return NULL;
    struct courier *courier = g_new(struct courier, 1);
    *courier = (struct courier){.settings = settings, .client = client};
    g_rw_lock_init(&courier->lock);
    courier->thread = g_thread_new("api-kafka", serve_reports, courier);
    return courier;
}

void courier_free(struct courier *courier)
{
    courier->stopping = true;
    g_thread_join(courier->thread);
    close_client(courier->client);
    g_rw_lock_clear(&courier->lock);
    g_free(courier);
}

bool courier_check(struct courier *courier, GError **error)
{
    g_autoptr(GRWLockReaderLocker) locked = g_rw_lock_reader_locker_new(&courier->lock);
    const struct rd_kafka_metadata *metadata = NULL;
    rd_kafka_resp_err_t code = rd_kafka_metadata(courier->client, 0, NULL, &metadata, CHECK_MS);
    if (code)
        return error_set(error, ERROR_UNAVAILABLE, "%s", rd_kafka_err2str(code));
    rd_kafka_metadata_destroy(metadata);
    return true;
}

void courier_send(struct courier *courier, const struct parcel *parcel)
{
    struct receipt *receipt = g_new(struct receipt, 1);
    *receipt = (struct receipt){parcel->done, parcel->context};
    g_autofree char *topic = topic_name(courier->settings, parcel->topic);
    struct span key = span_of_text(parcel->key);
    struct span value = parcel->value;
    g_rw_lock_reader_lock(&courier->lock);
    rd_kafka_resp_err_t code = rd_kafka_producev(
        courier->client, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_KEY(key.data, key.size),
        RD_KAFKA_V_VALUE((void *)value.data, value.size), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_HEADERS(parcel->headers), RD_KAFKA_V_OPAQUE(receipt), RD_KAFKA_V_END);
    g_rw_lock_reader_unlock(&courier->lock);
    if (!code)
        return; /* NOLINT(clang-analyzer-unix.Malloc): on_report() gets the receipt */
    if (parcel->headers)
        rd_kafka_headers_destroy(parcel->headers);
    settle(receipt, code);
}
