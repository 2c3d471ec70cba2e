#include "common/kafka/client.h"

#include "common/base/log.h"
#include "common/kafka/token_file.h"

#include <sys/prctl.h>

#define SCRAM_FIXED_IN 0x020601ff
#define MILLISECOND_NS 1000000UL
#define USUAL_SLACK_NS 50000UL
#define SYSLOG_WARNING 4

static const char *const shared_defaults[] = {
    "socket.nagle.disable",
    "true",
    "socket.keepalive.enable",
    "true",
    "reconnect.backoff.max.ms",
    "1000",
    "log.connection.close",
    "false",
    "topic.metadata.refresh.interval.ms",
    "30000", /* notices added partitions and retry topics */
    "message.max.bytes",
    "2097152",
    NULL,
};

static const char *const producer_guarantees[] = {
    "acks",
    "all",
    "enable.idempotence",
    "true",
    "partitioner",
    "murmur2_random", /* as Java's, so that other tools agree on a key's partition */
    "delivery.report.only.error",
    "false",
    NULL,
};

static const char *const consumer_guarantees[] = {
    "enable.auto.commit", "false", "enable.auto.offset.store", "false", "auto.offset.reset",
    "earliest",           NULL,
};

void kafka_set(rd_kafka_conf_t *conf, const char *name, const char *value)
{
    char problem[256];
    if (rd_kafka_conf_set(conf, name, value, problem, sizeof problem) != RD_KAFKA_CONF_OK)
        g_error("librdkafka refuses %s", name);
}

static void set_all(rd_kafka_conf_t *conf, const char *const *properties)
{
    for (; properties && *properties; properties += 2)
        kafka_set(conf, properties[0], properties[1]);
}

static bool is_routine(const char *facility, const char *message)
{
    /* One KAFKA_CONFIG serves producers and consumers, so each is told of the other's keys. */
    if (strcmp(facility, "CONFWARN") == 0)
        return true;
    /* A broker puts off its first producer while it fetches a block of producer ids. */
    return strcmp(facility, "GETPID") == 0 &&
           strstr(message, rd_kafka_err2str(RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS));
}

static void forward_log(const rd_kafka_t *client G_GNUC_UNUSED, int level, const char *facility,
                        const char *message)
{
    if (level > SYSLOG_WARNING || is_routine(facility, message))
        log_debug("Kafka: %s", message);
    else
        log_warn_sparingly("Kafka: %s", message);
}

/* Before 2.4, a client's main thread wakes up to a millisecond before each timer, and spins until
 * it is due. With that much slack it wakes late instead. */
static rd_kafka_resp_err_t on_thread_start(rd_kafka_t *client G_GNUC_UNUSED,
                                           rd_kafka_thread_type_t type,
                                           const char *name G_GNUC_UNUSED,
                                           void *unused G_GNUC_UNUSED)
{
    /* Broker threads inherit from it, and their timers are on the path of a record. */
    prctl(PR_SET_TIMERSLACK, type == RD_KAFKA_THREAD_MAIN ? MILLISECOND_NS : USUAL_SLACK_NS);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static rd_kafka_resp_err_t on_new(rd_kafka_t *client, const rd_kafka_conf_t *conf G_GNUC_UNUSED,
                                  void *unused G_GNUC_UNUSED, char *problem G_GNUC_UNUSED,
                                  size_t size G_GNUC_UNUSED)
{
    return rd_kafka_interceptor_add_on_thread_start(client, "slack", on_thread_start, NULL);
}

rd_kafka_conf_t *kafka_configure(const struct settings *settings, rd_kafka_type_t type,
                                 const char *const *tuning)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, forward_log);
    rd_kafka_conf_interceptor_add_on_new(conf, "slack", on_new, NULL);
    kafka_set(conf, "client.id", log_role());
    set_all(conf, shared_defaults);
    set_all(conf, tuning);
    if (settings->kafka_token_file)
        kafka_set(conf, "security.protocol", "sasl_ssl");
    for (guint i = 0; settings->kafka_config && i < settings->kafka_config->len; i += 2)
        kafka_set(conf, settings->kafka_config->pdata[i], settings->kafka_config->pdata[i + 1]);
    if (settings->kafka_token_file) {
        kafka_set(conf, "sasl.mechanisms", "OAUTHBEARER");
        kafka_set(conf, "sasl.oauthbearer.config", settings->kafka_token_file);
        token_file_configure(conf);
    }
    kafka_set(conf, "bootstrap.servers", settings->kafka_brokers);
    kafka_set(conf, "allow.auto.create.topics", "false");
    set_all(conf, type == RD_KAFKA_PRODUCER ? producer_guarantees : consumer_guarantees);
    return conf;
}

static void warn_of_scram(const rd_kafka_conf_t *conf)
{
    char mechanism[32] = "";
    size_t size = sizeof mechanism;
    rd_kafka_conf_get(conf, "sasl.mechanisms", mechanism, &size);
    if (g_str_has_prefix(mechanism, "SCRAM") && rd_kafka_version() < SCRAM_FIXED_IN)
        log_warn_sparingly("Kafka 4 refuses SCRAM from librdkafka %s: use 2.6.1 or later",
                           rd_kafka_version_str());
}

rd_kafka_t *kafka_open(rd_kafka_type_t type, rd_kafka_conf_t *conf, GError **error)
{
    warn_of_scram(conf);
    char problem[512];
    rd_kafka_t *client = rd_kafka_new(type, conf, problem, sizeof problem);
    if (!client) {
        rd_kafka_conf_destroy(conf);
        error_report(error, ERROR_INVALID, "HOOKFLEET_KAFKA_CONFIG (--kafka-config): %s", problem);
        return NULL;
    }
    token_file_start(client);
    return client;
}

static void ring(rd_kafka_t *client G_GNUC_UNUSED, void *bell)
{
    bell_ring(bell);
}

void kafka_ring_on_events(rd_kafka_queue_t *queue, struct bell *bell)
{
    rd_kafka_queue_cb_event_enable(queue, ring, bell);
}

/* When a later batch succeeds, librdkafka takes the earlier ones for written and reports them
 * without an offset. But a broker accepts any sequence number from a producer that is new to the
 * partition, so a first batch that it refused, as in a change of leader, would be lost. */
rd_kafka_resp_err_t kafka_write_failure(const rd_kafka_message_t *report)
{
    return report->err || report->offset >= 0 ? report->err : RD_KAFKA_RESP_ERR__INCONSISTENT;
}

bool kafka_is_refusal(rd_kafka_resp_err_t failure)
{
    return failure == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
           failure == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
           failure == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED;
}

char *kafka_explain(rd_kafka_resp_err_t failure, const char *right, const char *name)
{
    const char *text = rd_kafka_err2str(failure);
    switch (failure) {
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
        return g_strdup_printf("no right to %s the group %s (%s)", right, name, text);
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
        return g_strdup_printf("no right to %s the topic %s (%s)", right, name, text);
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
        return g_strdup_printf("%s: it does not exist: run `hookfleet migrate`", name);
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
        return g_strdup_printf("%s: a record is over its max.message.bytes", name);
    default:
        return g_strdup_printf("%s: %s", name, text);
    }
}

bool kafka_fail(rd_kafka_resp_err_t failure, const char *right, const char *name, GError **error)
{
    g_autofree char *text = kafka_explain(failure, right, name);
    return error_set(error, kafka_is_refusal(failure) ? ERROR_FORBIDDEN : ERROR_UNAVAILABLE, "%s",
                     text);
}

bool kafka_needs_replacing(rd_kafka_t *client)
{
    char cause[256];
    if (!rd_kafka_fatal_error(client, cause, sizeof cause))
        return false;
    log_warn_sparingly("replacing a Kafka client that cannot go on: %s", cause);
    return true;
}
