#include "dispatcher/http/handshakes.h"
#include "tests/unit/unit.h"

#define NOW 1000000
#define DEADLINE (NOW + 15000)
#define COUNT (HANDSHAKES_SAVED + 4)

struct request {
    struct handshake_turn turn;
    bool has_started;
};

static void start(void *request)
{
    assert_false(((struct request *)request)->has_started);
    ((struct request *)request)->has_started = true;
}

static void enter(struct handshakes *all, struct own_connections *own, struct request *request)
{
    *request = (struct request){.turn = {.own = own, .request = request}};
    request->has_started = handshakes_enter(all, &request->turn, NOW, DEADLINE);
}

/* Leaves the last three waiting. */
static void burst(struct handshakes *all, struct own_connections *own, struct request *requests)
{
    for (int i = 0; i < COUNT; i++) {
        enter(all, own, &requests[i]);
        assert_int_equal(requests[i].has_started, i <= HANDSHAKES_SAVED);
    }
}

TEST(a_first_connection_is_free)
{
    struct handshakes all = {0};
    struct own_connections busy = {0};
    struct own_connections quiet = {0};
    struct request requests[COUNT];
    struct request other;
    burst(&all, &busy, requests);
    enter(&all, &quiet, &other);
    assert_true(other.has_started);
    assert_null(handshakes_leave(&all, &quiet));
}

TEST(connections_are_passed_on_and_kept)
{
    struct handshakes all = {0};
    struct own_connections own = {0};
    struct request requests[COUNT];
    burst(&all, &own, requests);
    for (int i = 0; i < COUNT; i++)
        assert_true(handshakes_leave(&all, &own) == (i < 3 ? &requests[COUNT - 3 + i] : NULL));
    burst(&all, &own, requests); /* with no allowance left */
}

TEST(the_allowance_goes_to_the_oldest)
{
    struct handshakes all = {0};
    struct own_connections own = {0};
    struct request requests[COUNT];
    burst(&all, &own, requests);
    handshakes_release(&all, NOW + HANDSHAKE_EVERY_MS - 1, start);
    assert_int_equal(all.waiting.length, 3);
    handshakes_release(&all, NOW + HANDSHAKE_EVERY_MS, start);
    assert_int_equal(all.waiting.length, 2);
    assert_true(requests[COUNT - 3].has_started);
}

TEST(nothing_waits_past_a_tenth_of_its_time)
{
    struct handshakes all = {0};
    struct own_connections own = {0};
    struct request requests[100];
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        enter(&all, &own, &requests[i]);
    handshakes_release(&all, NOW + 1499, start);
    assert_false(requests[99].has_started);
    handshakes_release(&all, NOW + 1500, start);
    assert_null(all.waiting.head);
    assert_int_equal(own.used, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_connection_is_free),
        cmocka_unit_test(connections_are_passed_on_and_kept),
        cmocka_unit_test(the_allowance_goes_to_the_oldest),
        cmocka_unit_test(nothing_waits_past_a_tenth_of_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
