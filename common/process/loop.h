/* A role's event loop, on libuv. The loop owns its alarms and bells and frees them with itself, so
 * their users have nothing to close. */
#pragma once

#include <stdint.h>
#include <uv.h>

struct callback {
    void (*run)(void *context);
    void *context;
};

static inline void callback_run(struct callback callback)
{
    callback.run(callback.context);
}

uv_loop_t *loop_new(void);

/* No other thread may still ring one of its bells. */
void loop_free(uv_loop_t *loop);

struct alarm;
struct alarm *alarm_new(uv_loop_t *loop, struct callback callback);

/* Goes off once, after `delay` or when it was already set to, whichever is sooner. */
void alarm_within(struct alarm *alarm, int64_t delay);
void alarm_every(struct alarm *alarm, int64_t period);

/* Rung from any thread, it runs its callback on the loop's next turn. Rings may merge. */
struct bell;
struct bell *bell_new(uv_loop_t *loop, struct callback callback);
void bell_ring(struct bell *bell);

/* Runs the callback on every turn on which `fd` is readable. Stop it before closing `fd`. */
struct watch;
struct watch *loop_watch(uv_loop_t *loop, int fd, struct callback callback);
void watch_stop(struct watch *watch);
