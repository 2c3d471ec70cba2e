#include "common/process/loop.h"

#include "common/process/process.h"

struct alarm {
    uv_timer_t timer;
    struct callback callback;
};

struct bell {
    uv_async_t async;
    struct callback callback;
};

struct watch {
    uv_poll_t poll;
    struct callback callback;
};

static void must(int status)
{
    if (status < 0)
        process_abort("cannot set up an event loop: %s", uv_strerror(status));
}

uv_loop_t *loop_new(void)
{
    uv_loop_t *loop = g_new(uv_loop_t, 1);
    must(uv_loop_init(loop));
    return loop;
}

static void close_handle(uv_handle_t *handle, void *unused G_GNUC_UNUSED)
{
    if (!uv_is_closing(handle))
        uv_close(handle, (uv_close_cb)g_free);
}

void loop_free(uv_loop_t *loop)
{
    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    must(uv_loop_close(loop));
    g_free(loop);
}

struct alarm *alarm_new(uv_loop_t *loop, struct callback callback)
{
    struct alarm *alarm = g_new(struct alarm, 1);
    alarm->callback = callback;
    must(uv_timer_init(loop, &alarm->timer));
    return alarm;
}

static void on_timer(uv_timer_t *timer)
{
    callback_run(((struct alarm *)timer)->callback);
}

void alarm_within(struct alarm *alarm, int64_t delay)
{
    /* libuv would run an alarm that keeps setting itself to 0 without ever polling. */
    uint64_t wait = (uint64_t)MAX(delay, 1);
    if (!uv_is_active((uv_handle_t *)alarm) || wait < uv_timer_get_due_in(&alarm->timer))
        uv_timer_start(&alarm->timer, on_timer, wait, 0);
}

void alarm_every(struct alarm *alarm, int64_t period)
{
    uv_timer_start(&alarm->timer, on_timer, (uint64_t)period, (uint64_t)period);
}

static void on_async(uv_async_t *async)
{
    callback_run(((struct bell *)async)->callback);
}

struct bell *bell_new(uv_loop_t *loop, struct callback callback)
{
    struct bell *bell = g_new(struct bell, 1);
    bell->callback = callback;
    must(uv_async_init(loop, &bell->async, on_async));
    return bell;
}

void bell_ring(struct bell *bell)
{
    uv_async_send(&bell->async);
}

static void on_poll(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    callback_run(((struct watch *)poll)->callback);
}

struct watch *loop_watch(uv_loop_t *loop, int fd, struct callback callback)
{
    struct watch *watch = g_new(struct watch, 1);
    watch->callback = callback;
    must(uv_poll_init(loop, &watch->poll, fd));
    must(uv_poll_start(&watch->poll, UV_READABLE, on_poll));
    return watch;
}

void watch_stop(struct watch *watch)
{
    uv_close((uv_handle_t *)watch, (uv_close_cb)g_free);
}
