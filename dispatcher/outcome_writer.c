#include "dispatcher/outcome_writer.h"

#include "common/kafka/topics.h"
#include "common/kafka/writing/batcher.h"
#include "common/kafka/writing/delivery_writer.h"
#include "common/rules/names.h"

struct outcome_writer {
    struct delivery_writer delivery_writer;
    struct results *results;
    struct batcher *parked;
};

struct outcome_writer *outcome_writer_new(struct stage *stage, const struct settings *settings)
{
    struct outcome_writer *writer = g_new0(struct outcome_writer, 1);
    delivery_writer_init(&writer->delivery_writer, stage->writer, settings);
    writer->results = results_new(stage->loop, stage->writer, settings);
    writer->parked = batcher_new(stage->loop, stage->writer, topic_name(settings, TOPIC_PARKED));
    return writer;
}

void outcome_writer_free(struct outcome_writer *writer)
{
    results_free(writer->results);
    batcher_free(writer->parked);
    g_free(writer);
}

void outcome_write_ending(struct outcome_writer *writer, const struct task *task,
                          Hookfleet__V1__Status status, Hookfleet__V1__Reason reason)
{
    Hookfleet__V1__Result result = delivery_result(task->delivery);
    result.status = status;
    result.reason = reason;
    results_add(writer->results, &result, task_hold(task));
}

static int64_t time_held(const delivery_t *delivery, int64_t now)
{
    return delivery->held_ms + (delivery->held_since ? MAX(now - delivery->held_since, 0) : 0);
}

static void write_retry(struct outcome_writer *writer, struct task *task, int64_t due_at,
                        int64_t now)
{
    delivery_t *delivery = task->delivery;
    delivery->due_at = due_at;
    delivery->held_ms = time_held(delivery, task->started_at);
    delivery->held_since = 0;
    delivery->webhook_version = task->endpoint->webhook->version;
    delivery_writer_send(&writer->delivery_writer, delivery, now, task_hold(task));
}

Hookfleet__V1__Status outcome_write_attempt(struct outcome_writer *writer, struct task *task,
                                            const struct response *response, int64_t now)
{
    /* The detail can quote a certificate or an answer. */
    g_autofree char *detail = *response->detail ? g_utf8_make_valid(response->detail, -1) : NULL;
    Hookfleet__V1__Attempt attempt = HOOKFLEET__V1__ATTEMPT__INIT;
    attempt.started_at = task->started_at;
    attempt.duration_ms = (uint32_t)CLAMP(now - task->started_at, 0, INT32_MAX);
    attempt.http_status = (uint32_t)response->http_status;
    attempt.error = response->error;
    attempt.error_detail = detail ? detail : attempt.error_detail;
    attempt.response_snippet = binary_of(response->snippet.data, response->snippet.size);

    struct retry_outcome outcome = {++task->delivery->attempts, response->http_status,
                                    response->error, response->retry_after};
    struct retry_decision decision =
        retry_decide(writer->delivery_writer.schedule, &task->endpoint->webhook->retry, &outcome);
    Hookfleet__V1__Result result = delivery_result(task->delivery);
    result.status = decision.status;
    result.reason = decision.reason;
    result.attempt = &attempt;
    if (decision.status == STATUS(PENDING)) {
        result.next_attempt_at = now + decision.wait;
        if (task->source->keep_retry)
            task->source->keep_retry(task, decision.wait);
        else
            write_retry(writer, task, result.next_attempt_at, now);
    }
    results_add(writer->results, &result, task_hold(task));
    return decision.status;
}

void outcome_writer_flush(struct outcome_writer *writer)
{
    results_flush(writer->results);
}

void outcome_write_parking(struct outcome_writer *writer, struct task *task, const char *cause,
                           const char *detail, int64_t now)
{
    delivery_t *delivery = task->delivery;
    delivery->held_since = delivery->held_since ?: now;
    delivery->due_at = 0;
    g_autofree uint8_t *record = g_malloc(hookfleet__v1__delivery__get_packed_size(delivery));

    Hookfleet__V1__ParkedBatch__Parked parked = HOOKFLEET__V1__PARKED_BATCH__PARKED__INIT;
    parked.delivery = binary_of(record, hookfleet__v1__delivery__pack(delivery, record));
    parked.cause = (char *)cause ?: parked.cause;
    parked.detail = (char *)detail ?: parked.detail;
    Hookfleet__V1__ParkedBatch piece = HOOKFLEET__V1__PARKED_BATCH__INIT;
    piece.n_parked = 1;
    piece.parked = (Hookfleet__V1__ParkedBatch__Parked *[]){&parked};
    batcher_add(writer->parked, &piece.base, task_hold(task));
}
