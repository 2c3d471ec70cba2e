#include "common/kafka/writing/send_queue.h"
#include "tests/unit/unit.h"

#define START_US ((int64_t)5000000)

static const struct pace pace = {.call_us = 600, .item_us = 250, .longest_us = 25000};

typedef struct send_queue queue_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(queue_t, send_queue_free)

static void add(struct send_window *window, GList *records, int count, int64_t now_us)
{
    for (int i = 0; i < count; i++)
        send_window_add(window, &records[i], now_us);
}

TEST(a_full_window_holds_its_own_records_in_order_and_no_others)
{
    g_autoptr(queue_t) queue = send_queue_new(pace);
    struct send_window *full = send_queue_window(queue, 0);
    GList records[9] = {0};
    add(full, records, 5, START_US);
    assert_int_equal(send_queue_take(queue, START_US).length, 5);
    add(full, records + 5, 3, START_US);
    assert_int_equal(send_queue_due(queue), INT64_MAX);
    add(send_queue_window(queue, 1), records + 8, 1, START_US);
    assert_ptr_equal(send_queue_take(queue, START_US).head, &records[8]);

    send_window_leave(full);
    GQueue taken = send_queue_take(queue, START_US);
    assert_int_equal(taken.length, 3);
    for (int i = 5; i < 8; i++)
        assert_ptr_equal(g_queue_pop_head_link(&taken), &records[i]);
}

TEST(records_without_a_key_do_not_wait_long_for_a_silent_partition)
{
    g_autoptr(queue_t) queue = send_queue_new(pace);
    GList records[6] = {0};
    add(send_queue_window(queue, -1), records, 5, START_US);
    send_queue_take(queue, START_US);
    add(send_queue_window(queue, -1), records + 5, 1, START_US);
    assert_int_equal(send_queue_due(queue), START_US + SEND_KEYLESS_US);
    assert_int_equal(send_queue_take(queue, START_US + SEND_KEYLESS_US - 1).length, 0);
    assert_int_equal(send_queue_take(queue, START_US + SEND_KEYLESS_US).length, 1);
}

struct flow {
    int requests;
    int64_t longest_wait_us;
};

/* One second of records for random partitions, to a Kafka that answers at once. */
static struct flow simulate(int a_second, int partitions)
{
    g_autoptr(queue_t) queue = send_queue_new(pace);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree GList *records = g_new0(GList, a_second);
    int64_t interval = G_USEC_PER_SEC / a_second;
    struct flow flow = {0};
    int added = 0;
    for (int64_t now = START_US; added < a_second || send_queue_due(queue) < INT64_MAX; now += 10) {
        if (added < a_second && now == START_US + added * interval) {
            records[added].data = send_queue_window(queue, g_rand_int_range(random, 0, partitions));
            send_window_add(records[added].data, &records[added], now);
            added++;
        }
        bool is_due = send_queue_due(queue) <= now;
        GQueue taken = send_queue_take(queue, now);
        assert_int_equal(taken.length > 0, is_due);
        const void *last = NULL;
        for (GList *link; (link = g_queue_pop_head_link(&taken)); last = link->data) {
            flow.requests += link->data != last;
            flow.longest_wait_us =
                MAX(flow.longest_wait_us, now - START_US - (link - records) * interval);
            send_window_leave(link->data);
        }
    }
    return flow;
}

TEST(a_light_load_never_waits)
{
    struct flow flow = simulate(1000, 12);
    assert_int_equal(flow.requests, 1000);
    assert_int_equal(flow.longest_wait_us, 0);
}

TEST(a_heavier_load_makes_fewer_requests)
{
    assert_in_range(simulate(2000, 12).requests, 700, 950);
    assert_in_range(simulate(50000, 12).requests, 450, 600);
}

TEST(many_partitions_do_not_make_the_wait_long)
{
    assert_in_range(simulate(50000, 200).longest_wait_us, 1, pace.longest_us);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_window_holds_its_own_records_in_order_and_no_others),
        cmocka_unit_test(records_without_a_key_do_not_wait_long_for_a_silent_partition),
        cmocka_unit_test(a_light_load_never_waits),
        cmocka_unit_test(a_heavier_load_makes_fewer_requests),
        cmocka_unit_test(many_partitions_do_not_make_the_wait_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
