#include "common/process/poller.h"

#include "tests/unit/unit.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void note_tag(void *last, int socket G_GNUC_UNUSED, uint32_t tag,
                     uint32_t events G_GNUC_UNUSED)
{
    *(uint32_t *)last = tag;
}

static void do_nothing(void *context G_GNUC_UNUSED)
{
}

/* The tag that one turn of the loop reports, or 0. */
static uint32_t turn(uv_loop_t *loop, const struct poller *poller)
{
    *(uint32_t *)poller->context = 0;
    uv_run(loop, UV_RUN_NOWAIT);
    return *(uint32_t *)poller->context;
}

TEST(a_forgotten_socket_is_silent_and_can_be_watched_again_as_can_its_number)
{
    uint32_t last = 0;
    uv_loop_t *loop = loop_new();
    struct poller poller = {.ready = note_tag, .done = do_nothing, .context = &last};
    poller_open(&poller, loop);
    int readable = eventfd(1, 0);
    assert_true(poller_watch(&poller, readable, 1, true, false));
    assert_int_equal(turn(loop, &poller), 1);

    assert_true(poller_watch(&poller, readable, 1, false, false));
    assert_true(poller_watch(&poller, readable, 2, true, false));
    assert_int_equal(turn(loop, &poller), 2);

    assert_true(poller_watch(&poller, readable, 2, false, false));
    assert_int_equal(turn(loop, &poller), 0);
    assert_int_equal(poll(&(struct pollfd){poller.fd, POLLIN, 0}, 1, 0), 0); /* so nothing spins */
    assert_true(poller_watch(&poller, readable, 3, true, false));
    assert_int_equal(turn(loop, &poller), 3);

    assert_true(poller_watch(&poller, readable, 3, false, false));
    close(readable);
    assert_int_equal(eventfd(1, 0), readable);
    assert_true(poller_watch(&poller, readable, 4, true, false));
    assert_int_equal(turn(loop, &poller), 4);

    close(readable);
    poller_close(&poller);
    loop_free(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forgotten_socket_is_silent_and_can_be_watched_again_as_can_its_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
