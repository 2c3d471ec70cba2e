/* Where a consumer starts, with several on one loop, against librdkafka's mock brokers. */
#include "common/base/clock.h"
#include "common/kafka/stage.h"
#include "common/process/process.h"
#include "common/process/runner.h"
#include "tests/unit/unit.h"

#include <librdkafka/rdkafka_mock.h>
#include <stdatomic.h>

#define WAIT_MS 45000

struct listener {
    struct consumer *consumer;
    GString *heard;
    int leavings;
    atomic_bool may_answer;
};

struct cluster {
    rd_kafka_t *host;
    struct settings settings;
};

static struct cluster fleet, other;
static struct listener stored, latest, elsewhere;

static void append(const struct cluster *cluster, const char *letters)
{
    for (; *letters; letters++)
        assert_false(rd_kafka_producev(cluster->host, RD_KAFKA_V_TOPIC("p.events"),
                                       RD_KAFKA_V_VALUE((void *)letters, 1), RD_KAFKA_V_END));
    assert_false(rd_kafka_flush(cluster->host, WAIT_MS));
}

static void start_cluster(struct cluster *cluster, const char *letters)
{
    const char *tuning[] = {"test.mock.num.brokers", "1", NULL};
    cluster->settings =
        (struct settings){.kafka_brokers = "", .topic_prefix = "p", .ops_listen = "127.0.0.1:0"};
    cluster->host = kafka_open(
        RD_KAFKA_PRODUCER, kafka_configure(&cluster->settings, RD_KAFKA_PRODUCER, tuning), NULL);
    rd_kafka_mock_cluster_t *mock = rd_kafka_handle_mock_cluster(cluster->host);
    cluster->settings.kafka_brokers = (char *)rd_kafka_mock_cluster_bootstraps(mock);
    rd_kafka_mock_topic_create(mock, "p.events", 1, 1);
    append(cluster, letters);
}

static void read_all(void *context)
{
    struct listener *listener = context;
    for (struct record record; consumer_next(listener->consumer, &record); record_clear(&record)) {
        g_string_append_len(listener->heard, record.value.data, (gssize)record.value.size);
        ticket_release(record.ticket);
    }
}

static void count_leaving(void *listener, struct partition *partition G_GNUC_UNUSED)
{
    ((struct listener *)listener)->leavings++;
}

/* It blocks until the other consumers have read, which they could not if this held up the loop. */
static bool say_two(void *context, const char *topic G_GNUC_UNUSED, int partition G_GNUC_UNUSED,
                    struct position *position, GError **error)
{
    static int calls;
    if (calls++ == 0)
        return error_set(error, ERROR_UNAVAILABLE, "not yet");
    while (!((struct listener *)context)->may_answer && !process_stopping())
        g_usleep(1000);
    *position = (struct position){.offset = 2};
    return true;
}

static struct consumer_options options_for(struct listener *listener, const char *group)
{
    listener->heard = g_string_new(NULL);
    return (struct consumer_options){.subscription = "p.events",
                                     .group = group,
                                     .readable = {read_all, listener},
                                     .leaving = count_leaving,
                                     .context = listener};
}

static void hear(struct stage *stage, const struct listener *listener, const char *letters)
{
    int64_t deadline = clock_steady() + WAIT_MS;
    while (clock_steady() < deadline && (listener->heard->len < strlen(letters) ||
                                         consumer_partitions(listener->consumer)->len == 0))
        uv_run(stage->loop, UV_RUN_ONCE);
    assert_string_equal(listener->heard->str, letters);
}

static void open_consumers(struct stage *stage, struct role *role)
{
    struct consumer_options options = options_for(&stored, NULL);
    options.stored_position = say_two;
    assert_true(stage_open(stage, role, &fleet.settings, &options, NULL));
    stored.consumer = stage->consumer;

    options = options_for(&latest, "latest");
    options.start_at = START_AT_LATEST;
    latest.consumer = stage_add_consumer(stage, &options, NULL);

    options = options_for(&elsewhere, "elsewhere");
    options.cluster = &other.settings;
    options.start_at = START_AT_EARLIEST;
    elsewhere.consumer = stage_add_consumer(stage, &options, NULL);
    for (guint i = 0; i < stage->consumers->len; i++)
        consumer_join(stage->consumers->pdata[i]);
}

static bool run(struct role *role, const struct settings *settings G_GNUC_UNUSED,
                GError **error G_GNUC_UNUSED)
{
    struct stage stage;
    open_consumers(&stage, role);
    hear(&stage, &elsewhere, "xyz");
    hear(&stage, &latest, "");
    append(&fleet, "e");
    hear(&stage, &latest, "e");
    stored.may_answer = true;
    hear(&stage, &stored, "cde");

    struct partition *partition = consumer_partitions(stored.consumer)->pdata[0];
    assert_int_equal(partition_position(partition).offset, 5);
    consumer_resume_at(stored.consumer, partition, (struct position){.offset = 1});
    assert_int_equal(stored.leavings, 1);
    hear(&stage, &stored, "cdebcde");

    process_stop();
    for (guint i = 0; i < stage.consumers->len; i++)
        consumer_run(stage.consumers->pdata[i]);
    assert_int_equal(stored.leavings + latest.leavings + elsewhere.leavings, 4);
    stage_close(&stage);
    return true;
}

TEST(each_consumer_of_a_role_starts_where_it_was_told_to)
{
    start_cluster(&fleet, "abcd");
    start_cluster(&other, "xyz");
    static const struct role_type role = {"role", run};
    assert_int_equal(roles_run((const struct role_type *[]){&role, NULL}, &fleet.settings), 0);
    rd_kafka_destroy(fleet.host);
    rd_kafka_destroy(other.host);
}

int main(void)
{
    g_setenv("CMOCKA_TEST_ABORT", "1", true); /* the role asserts on a thread of its own */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_consumer_of_a_role_starts_where_it_was_told_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
