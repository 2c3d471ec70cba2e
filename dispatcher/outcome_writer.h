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

/* Ends the delivery without an attempt. */
void outcome_write_ending(struct outcome_writer *writer, const struct task *task,
                          Hookfleet__V1__Status status, Hookfleet__V1__Reason reason);

/* Sends it to the backlog, and spends no attempt. `cause` and `detail` are as in a ParkedBatch, or
 * NULL. */
void outcome_write_parking(struct outcome_writer *writer, struct task *task, const char *cause,
                           const char *detail, int64_t now);

/* Sends the results that wait for more to join them. */
void outcome_writer_flush(struct outcome_writer *writer);
