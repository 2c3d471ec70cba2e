#include "cli/publisher.h"

#include "cli/patience.h"
#include "common/base/clock.h"

#include <inttypes.h>

#define POLL_MS 100

struct publisher {
    rd_kafka_t *client;
    int64_t acknowledged;
    rd_kafka_resp_err_t first_failure;
};

static rd_kafka_resp_err_t send_again(rd_kafka_t *client, const rd_kafka_message_t *record)
{
    rd_kafka_headers_t *headers = NULL;
    rd_kafka_message_detach_headers((rd_kafka_message_t *)record, &headers);
    rd_kafka_resp_err_t failure = rd_kafka_producev(client, RD_KAFKA_V_RKT(record->rkt),
                                                    RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                                                    RD_KAFKA_V_KEY(record->key, record->key_len),
                                                    RD_KAFKA_V_VALUE(record->payload, record->len),
                                                    RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_END);
    if (failure)
        g_clear_pointer(&headers, rd_kafka_headers_destroy);
    return failure;
}

static void note_report(rd_kafka_t *client, const rd_kafka_message_t *record, void *context)
{
    struct publisher *publisher = context;
    rd_kafka_resp_err_t failure = kafka_write_failure(record);
    if (!failure)
        publisher->acknowledged++;
    else if (!publisher->first_failure)
        publisher->first_failure = record->err ? failure : send_again(client, record);
}

struct publisher *publisher_open(const struct settings *settings, const char *topic, int64_t wait,
                                 GError **error)
{
    g_autofree char *timeout = g_strdup_printf("%" PRId64, CLAMP(wait, SECOND_MS, DAY_MS));
    const char *tuning[] = {"message.timeout.ms", timeout, "queue.buffering.max.kbytes", "32768",
                            NULL};
    g_autoptr(publisher_t) publisher = g_new0(struct publisher, 1);
    rd_kafka_conf_t *conf = kafka_configure(settings, RD_KAFKA_PRODUCER, tuning);
    rd_kafka_conf_set_dr_msg_cb(conf, note_report);
    rd_kafka_conf_set_opaque(conf, publisher);
    publisher->client = kafka_open(RD_KAFKA_PRODUCER, conf, error);
    if (!publisher->client || !await_topic(publisher->client, topic, wait, error))
        return NULL;
    return g_steal_pointer(&publisher);
}

void publisher_free(struct publisher *publisher)
{
    g_clear_pointer(&publisher->client, rd_kafka_destroy);
    g_free(publisher);
}

static bool check_reports(const struct publisher *publisher, GError **error)
{
    return !publisher->first_failure ||
           error_set(error, ERROR_UNAVAILABLE, "Kafka did not acknowledge a record (%s)",
                     rd_kafka_err2str(publisher->first_failure));
}

bool publisher_send(struct publisher *publisher, const char *topic, struct span key,
                    struct span value, rd_kafka_headers_t *headers, GError **error)
{
    rd_kafka_resp_err_t problem = RD_KAFKA_RESP_ERR_NO_ERROR;
    do {
        problem = rd_kafka_producev(
            publisher->client, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
            RD_KAFKA_V_KEY(key.data, key.size), RD_KAFKA_V_VALUE((void *)value.data, value.size),
            RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_END);
        rd_kafka_poll(publisher->client, problem ? POLL_MS : 0);
    } while (problem == RD_KAFKA_RESP_ERR__QUEUE_FULL && !publisher->first_failure);
    if (problem) {
        g_clear_pointer(&headers, rd_kafka_headers_destroy);
        publisher->first_failure = publisher->first_failure ? publisher->first_failure : problem;
    }
    return check_reports(publisher, error);
}

bool publisher_flush(struct publisher *publisher, GError **error)
{
    while (rd_kafka_flush(publisher->client, POLL_MS) != RD_KAFKA_RESP_ERR_NO_ERROR)
        continue;
    return check_reports(publisher, error);
}

int64_t publisher_acknowledged(const struct publisher *publisher)
{
    return publisher->acknowledged;
}
