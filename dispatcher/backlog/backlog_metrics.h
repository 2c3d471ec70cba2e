/* The metrics of the backlog, by cause. */
#pragma once

#include "dispatcher/backlog/causes.h"

struct backlog_metrics;
struct backlog_metrics *backlog_metrics_new(void);
void backlog_metrics_free(struct backlog_metrics *metrics);

void backlog_metrics_note_parking(struct backlog_metrics *metrics, enum wait_cause cause);
void backlog_metrics_show(struct backlog_metrics *metrics, const struct backlog_tally *tally,
                          int64_t now);
