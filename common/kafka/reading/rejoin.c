#include "common/kafka/reading/rejoin.h"

#include <glib.h>
#include <stdatomic.h>

/* Kafka's API keys. No callback of librdkafka's marks the start of a cooperative rebalance. */
#define JOIN_GROUP 11
#define SYNC_GROUP 14

#define INTERCEPTOR "rejoin"

struct rejoin {
    atomic_bool under_way;
};

static rd_kafka_resp_err_t on_request(rd_kafka_t *client G_GNUC_UNUSED, int socket G_GNUC_UNUSED,
                                      const char *broker G_GNUC_UNUSED, int32_t node G_GNUC_UNUSED,
                                      int16_t api, int16_t version G_GNUC_UNUSED,
                                      int32_t id G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                                      void *rejoin)
{
    if (api == JOIN_GROUP)
        rejoin_expect(rejoin);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static rd_kafka_resp_err_t on_response(rd_kafka_t *client G_GNUC_UNUSED, int socket G_GNUC_UNUSED,
                                       const char *broker G_GNUC_UNUSED, int32_t node G_GNUC_UNUSED,
                                       int16_t api, int16_t version G_GNUC_UNUSED,
                                       int32_t id G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                                       int64_t round_trip G_GNUC_UNUSED,
                                       rd_kafka_resp_err_t failure, void *rejoin)
{
    if (api == SYNC_GROUP && !failure)
        ((struct rejoin *)rejoin)->under_way = false;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static rd_kafka_resp_err_t on_new(rd_kafka_t *client, const rd_kafka_conf_t *conf G_GNUC_UNUSED,
                                  void *rejoin, char *problem G_GNUC_UNUSED,
                                  size_t size G_GNUC_UNUSED)
{
    rd_kafka_interceptor_add_on_request_sent(client, INTERCEPTOR, on_request, rejoin);
    return rd_kafka_interceptor_add_on_response_received(client, INTERCEPTOR, on_response, rejoin);
}

struct rejoin *rejoin_watch(rd_kafka_conf_t *conf)
{
    struct rejoin *rejoin = g_new0(struct rejoin, 1);
    rd_kafka_conf_interceptor_add_on_new(conf, INTERCEPTOR, on_new, rejoin);
    return rejoin;
}

void rejoin_expect(struct rejoin *rejoin)
{
    rejoin->under_way = true;
}

bool rejoin_is_under_way(const struct rejoin *rejoin)
{
    return rejoin->under_way;
}
