#include "common/kafka/writing/send_window.h"
#include "tests/unit/unit.h"

#define START_US ((int64_t)5000000)
#define LINGER_US ((int64_t)1000)

/* How many of the records went at once. */
static int enter(struct send_window *window, GList *records, int count, int64_t now_us)
{
    int went = 0;
    for (int i = 0; i < count; i++)
        went += send_window_enter(window, &records[i], now_us);
    return went;
}

TEST(a_burst_goes_as_one_batch_while_it_lingers)
{
    struct send_window window = {.linger_us = LINGER_US};
    GList records[102] = {0};
    assert_int_equal(enter(&window, records, 100, START_US), 100);
    assert_int_equal(enter(&window, records + 100, 1, START_US + LINGER_US - 1), 1);
    assert_int_equal(enter(&window, records + 101, 1, START_US + LINGER_US), 0);
}

TEST(single_records_go_until_five_are_in_flight)
{
    struct send_window window = {.linger_us = LINGER_US};
    GList records[6] = {0};
    for (int i = 0; i < 6; i++)
        assert_int_equal(enter(&window, records + i, 1, START_US + i * LINGER_US), i < 5);
}

TEST(the_held_go_together_and_in_order_once_there_is_room)
{
    struct send_window window = {.linger_us = LINGER_US};
    GList records[11] = {0};
    int64_t later = START_US + 10 * LINGER_US;
    enter(&window, records, 6, START_US);
    assert_int_equal(enter(&window, records + 6, 3, later), 0);
    assert_int_equal(send_window_leave(&window, later).length, 0);

    GQueue released = send_window_leave(&window, later);
    assert_int_equal(released.length, 3);
    for (int i = 6; i < 9; i++)
        assert_ptr_equal(g_queue_pop_head_link(&released), &records[i]);
    assert_int_equal(enter(&window, records + 9, 1, later), 1);
    assert_int_equal(enter(&window, records + 10, 1, later + LINGER_US), 0);
}

TEST(a_record_that_the_client_refused_takes_no_room)
{
    struct send_window window = {.linger_us = LINGER_US};
    GList records[6] = {0};
    enter(&window, records, 5, START_US);
    send_window_turn_back(&window);
    assert_int_equal(enter(&window, records + 5, 1, START_US + LINGER_US), 1);
}

TEST(no_record_is_held_without_an_answer_to_come)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct send_window window = {.linger_us = LINGER_US};
    static GList records[100000];
    size_t entered = 0;
    size_t went = 0;
    size_t answered = 0;
    for (int64_t now = START_US; answered < G_N_ELEMENTS(records);
         now += g_rand_int_range(random, 0, 800)) {
        if (entered < G_N_ELEMENTS(records) && g_rand_boolean(random)) {
            went += send_window_enter(&window, &records[entered++], now);
        } else if (answered < went) {
            answered++;
            went += send_window_leave(&window, now).length;
        }
        assert_true(went == entered || went - answered >= SEND_WINDOW_IN_FLIGHT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_goes_as_one_batch_while_it_lingers),
        cmocka_unit_test(single_records_go_until_five_are_in_flight),
        cmocka_unit_test(the_held_go_together_and_in_order_once_there_is_room),
        cmocka_unit_test(a_record_that_the_client_refused_takes_no_room),
        cmocka_unit_test(no_record_is_held_without_an_answer_to_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
