/* An alarm that keeps microseconds, where those of loop.h keep milliseconds. */
#pragma once

#include "common/process/loop.h"

struct fine_alarm;

struct fine_alarm *fine_alarm_new(uv_loop_t *loop, struct callback callback);

/* Before the loop is freed. */
void fine_alarm_free(struct fine_alarm *alarm);

/* Goes off once, at that time of g_get_monotonic_time() or when it was already set to, whichever is
 * sooner. INT64_MAX is never. */
void fine_alarm_by(struct fine_alarm *alarm, int64_t time_us);
