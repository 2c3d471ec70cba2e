/* Writes to Kafka what follows when a task leaves the dispatcher: a result for history, a record
 * that brings the delivery back, or both. Each write takes a hold on the task. */
#pragma once

#include "common/kafka/stage.h"
#include "dispatcher/http/response.h"
#include "dispatcher/task.h"

struct outcome_writer;
struct outcome_writer *outcome_writer_new(struct stage *stage, const struct settings *settings);
void outcome_writer_free(struct outcome_writer *writer);

/* The task's attempt ended at `now`. Counts it in the delivery, and returns that one's status. */
Hookfleet__V1__Status outcome_write_attempt(struct outcome_writer *writer, struct task *task,
                                            const struct response *response, int64_t now);

void outcome_write_skip(struct outcome_writer *writer, const struct task *task,
                        Hookfleet__V1__Reason reason);

/* Spends no attempt. Returns how long the delivery will be away, or 0 if it has been held back too
 * long, and has failed. */
int64_t outcome_write_deferral(struct outcome_writer *writer, struct task *task,
                               struct deferral deferral, int64_t now);
