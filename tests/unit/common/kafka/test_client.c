#include "common/kafka/client.h"
#include "tests/unit/unit.h"

#include <librdkafka/rdkafka_mock.h>

#define PRODUCE_REQUEST 0
#define WAIT_MS 30000

static void count_confirmed(rd_kafka_t *client G_GNUC_UNUSED, const rd_kafka_message_t *report,
                            void *count)
{
    *(int *)count += !kafka_write_failure(report);
}

TEST(a_first_batch_that_was_refused_is_not_taken_for_written_when_the_second_is)
{
    const char *tuning[] = {"test.mock.num.brokers", "1", "batch.num.messages", "1", NULL};
    struct settings settings = {.kafka_brokers = ""};
    int confirmed = 0;
    rd_kafka_conf_t *conf = kafka_configure(&settings, RD_KAFKA_PRODUCER, tuning);
    rd_kafka_conf_set_dr_msg_cb(conf, count_confirmed);
    rd_kafka_conf_set_opaque(conf, &confirmed);
    g_autoptr(rd_kafka_t) client = kafka_open(RD_KAFKA_PRODUCER, conf, NULL);
    rd_kafka_mock_cluster_t *cluster = rd_kafka_handle_mock_cluster(client);
    rd_kafka_mock_topic_create(cluster, "topic", 1, 1);
    rd_kafka_mock_broker_set_rtt(cluster, 1, 50);
    rd_kafka_mock_push_request_errors(cluster, PRODUCE_REQUEST, 1,
                                      RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION);

    for (int i = 0; i < 3; i++)
        assert_false(rd_kafka_producev(client, RD_KAFKA_V_TOPIC("topic"), RD_KAFKA_V_VALUE("x", 1),
                                       RD_KAFKA_V_END));
    assert_false(rd_kafka_flush(client, WAIT_MS));
    int64_t low = 0;
    int64_t written = 0;
    assert_false(rd_kafka_query_watermark_offsets(client, "topic", 0, &low, &written, WAIT_MS));
    assert_in_range(written, 2, 3);
    assert_int_equal(confirmed, written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_first_batch_that_was_refused_is_not_taken_for_written_when_the_second_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
