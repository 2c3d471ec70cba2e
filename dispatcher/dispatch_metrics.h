/* The dispatcher's metrics of attempts, endings and load. Those of what waits are in backlog/. */
#pragma once

#include "dispatcher/http/response.h"
#include "dispatcher/lanes/lanes.h"
#include "dispatcher/task.h"

struct dispatch_metrics;
struct dispatch_metrics *dispatch_metrics_new(int max_sockets);
void dispatch_metrics_free(struct dispatch_metrics *metrics);

/* The task's attempt ended at `now`, and is not yet counted in its delivery. */
void dispatch_metrics_note_attempt(struct dispatch_metrics *metrics, const struct task *task,
                                   const struct response *response, int64_t now);

/* Counts a delivery as ended, unless the status is PENDING. */
void dispatch_metrics_note_status(struct dispatch_metrics *metrics, Hookfleet__V1__Status status);
void dispatch_metrics_note_endings(struct dispatch_metrics *metrics, Hookfleet__V1__Status status,
                                   int64_t count);

void dispatch_metrics_note_load(struct dispatch_metrics *metrics, const struct usage *load);
