#include "common/process/fine_alarm.h"

#include "common/process/process.h"

#include <sys/timerfd.h>
#include <unistd.h>

struct fine_alarm {
    int fd;
    struct watch *watch;
    struct callback callback;
    int64_t set_to_us;
};

static void go_off(void *context)
{
    struct fine_alarm *alarm = context;
    uint64_t count = 0;
    if (read(alarm->fd, &count, sizeof count) < 0)
        return; /* it has been set anew, and will be readable again */
    alarm->set_to_us = INT64_MAX;
    callback_run(alarm->callback);
}

struct fine_alarm *fine_alarm_new(uv_loop_t *loop, struct callback callback)
{
    int fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (fd < 0)
        process_abort("cannot set up an event loop: %s", g_strerror(errno));
    struct fine_alarm *alarm = g_new(struct fine_alarm, 1);
    *alarm = (struct fine_alarm){fd, loop_watch(loop, fd, (struct callback){go_off, alarm}),
                                 callback, INT64_MAX};
    return alarm;
}

void fine_alarm_free(struct fine_alarm *alarm)
{
    watch_stop(alarm->watch);
    close(alarm->fd);
    g_free(alarm);
}

void fine_alarm_by(struct fine_alarm *alarm, int64_t time_us)
{
    if (time_us >= alarm->set_to_us)
        return;
    alarm->set_to_us = time_us;
    struct itimerspec when = {
        .it_value = {time_us / G_USEC_PER_SEC, time_us % G_USEC_PER_SEC * 1000}};
    timerfd_settime(alarm->fd, TFD_TIMER_ABSTIME, &when, NULL);
}
