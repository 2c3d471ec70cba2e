/* A broker that reports a gap in a producer's sequence makes librdkafka give up for good. Real ones
 * do so only now and then, in a failover, so librdkafka's mock broker plays the part. */
#include "common/base/clock.h"
#include "common/kafka/writing/send_queue.h"
#include "common/kafka/writing/writer_thread.h"
#include "tests/unit/unit.h"

#include <librdkafka/rdkafka_mock.h>

#define PRODUCE_REQUEST 0
#define WAIT_MS 30000
#define RECORDS (4 * SEND_MOST_IN_FLIGHT)

static rd_kafka_t *host;
static struct settings settings = {.topic_prefix = "p"};
static int complaints;

/* These take the place of a running role's. */
const char *role_name(const struct role *role G_GNUC_UNUSED)
{
    return "role";
}

void role_lacks(struct role *role G_GNUC_UNUSED, const char *what G_GNUC_UNUSED,
                const char *why G_GNUC_UNUSED)
{
    complaints++;
}

void role_has(struct role *role G_GNUC_UNUSED, const char *what G_GNUC_UNUSED)
{
    complaints = 0;
}

static void report_a_gap_next(void)
{
    rd_kafka_mock_push_request_errors(rd_kafka_handle_mock_cluster(host), PRODUCE_REQUEST, 1,
                                      RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER);
}

static int start(void **state G_GNUC_UNUSED)
{
    const char *tuning[] = {"test.mock.num.brokers", "1", NULL};
    settings.kafka_brokers = "";
    host =
        kafka_open(RD_KAFKA_PRODUCER, kafka_configure(&settings, RD_KAFKA_PRODUCER, tuning), NULL);
    rd_kafka_mock_cluster_t *cluster = rd_kafka_handle_mock_cluster(host);
    settings.kafka_brokers = (char *)rd_kafka_mock_cluster_bootstraps(cluster);
    return rd_kafka_mock_topic_create(cluster, "p.events", 1, 1);
}

static int stop(void **state G_GNUC_UNUSED)
{
    rd_kafka_destroy(host);
    return 0;
}

static int64_t records_written(void)
{
    int64_t low = 0;
    int64_t high = 0;
    assert_false(rd_kafka_query_watermark_offsets(host, "p.events", 0, &low, &high, WAIT_MS));
    return high;
}

static void count(void *counter)
{
    ++*(int *)counter;
}

/* The first batch goes to the client, and the second still waits in the writer. */
static void send_two_batches(uv_loop_t *loop, struct writer *writer,
                             const struct outgoing *outgoing)
{
    for (int i = 0; i < RECORDS; i++) {
        if (i == RECORDS / 2)
            uv_run(loop, UV_RUN_NOWAIT);
        writer_send(writer, outgoing);
    }
}

TEST(a_writer_sends_everything_again_through_a_new_client)
{
    int confirmed = 0;
    int is_late = 0;
    uv_loop_t *loop = loop_new();
    alarm_within(alarm_new(loop, (struct callback){count, &is_late}), WAIT_MS);
    struct writer *writer = writer_new(
        loop, &(struct writer_options){.settings = &settings, .role = (void *)&complaints}, NULL);
    struct outgoing outgoing = {.topic = writer_topic(writer, g_strdup("p.events")),
                                .key = span_of_text("k"),
                                .value = span_of_text("x"),
                                .written = {count, &confirmed}};
    writer_send(writer, &outgoing);
    while (confirmed == 0 && !is_late)
        uv_run(loop, UV_RUN_ONCE);

    report_a_gap_next();
    send_two_batches(loop, writer, &outgoing);
    bool has_complained = false;
    while (confirmed < 1 + RECORDS && !is_late) {
        uv_run(loop, UV_RUN_ONCE);
        has_complained |= complaints > 0;
    }
    assert_int_equal(confirmed, 1 + RECORDS);
    assert_true(records_written() >= 1 + RECORDS);
    assert_true(has_complained);
    assert_int_equal(complaints, 0);

    send_two_batches(loop, writer, &outgoing);
    int before = confirmed;
    writer_free(writer);
    assert_int_equal(confirmed, before);
    loop_free(loop);
}

static void pass_on(void *answers, const char *problem)
{
    g_async_queue_push(answers, problem ? "refused" : "taken");
}

static bool is_taken(struct writer_thread *writer)
{
    g_autoptr(GAsyncQueue) answers = g_async_queue_new();
    writer_thread_send(writer, &(struct submission){.topic = "p.events",
                                                    .value = span_of_text("x"),
                                                    .done = pass_on,
                                                    .context = answers});
    return strcmp(g_async_queue_pop(answers), "taken") == 0;
}

TEST(the_api_refuses_what_was_in_flight_and_then_takes_records_again)
{
    struct writer_thread *writer =
        writer_thread_start(&(struct writer_options){.settings = &settings}, NULL);
    report_a_gap_next();
    assert_false(is_taken(writer));
    for (int64_t deadline = clock_steady() + WAIT_MS; !is_taken(writer); g_usleep(10000))
        assert_true(clock_steady() < deadline);
    assert_int_equal(records_written(), 1);
    writer_thread_stop(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_writer_sends_everything_again_through_a_new_client, start,
                                        stop),
        cmocka_unit_test_setup_teardown(
            the_api_refuses_what_was_in_flight_and_then_takes_records_again, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
