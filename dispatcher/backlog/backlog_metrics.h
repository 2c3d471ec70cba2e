/* The metrics of deliveries that were sent away to wait without an attempt, by cause. */
#pragma once

#include "common/process/loop.h"
#include "common/rules/retry.h"
#include "dispatcher/lanes/lane.h"

struct backlog_metrics;
struct backlog_metrics *backlog_metrics_new(uv_loop_t *loop, const struct retry_schedule *schedule);
void backlog_metrics_free(struct backlog_metrics *metrics);

void backlog_metrics_note_deferral(struct backlog_metrics *metrics, enum wait_cause cause,
                                   int64_t wait, int64_t now);
