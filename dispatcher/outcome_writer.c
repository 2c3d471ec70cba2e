#include "dispatcher/outcome_writer.h"

#include "common/kafka/writing/delivery_writer.h"
#include "common/rules/names.h"

struct outcome_writer {
    struct delivery_writer delivery_writer;
    struct results *results;
};

struct outcome_writer *outcome_writer_new(struct stage *stage, const struct settings *settings)
{
    struct outcome_writer *writer = g_new0(struct outcome_writer, 1);
    delivery_writer_init(&writer->delivery_writer, stage->writer, settings);
    writer->results = results_new(stage->loop, stage->writer, settings);
    return writer;
}

void outcome_writer_free(struct outcome_writer *writer)
{
    results_free(writer->results);
    g_free(writer);
}

static void write_ending(struct outcome_writer *writer, const struct task *task,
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
    delivery->has_slot = false;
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
        write_retry(writer, task, result.next_attempt_at, now);
    }
    results_add(writer->results, &result, task_hold(task));
    return decision.status;
}

void outcome_write_skip(struct outcome_writer *writer, const struct task *task,
                        Hookfleet__V1__Reason reason)
{
    write_ending(writer, task, STATUS(SKIPPED), reason);
}

int64_t outcome_write_deferral(struct outcome_writer *writer, struct task *task,
                               struct deferral deferral, int64_t now)
{
    delivery_t *delivery = task->delivery;
    int64_t wait = MIN(deferral.wait, RETRY_MAX_HELD_MS - time_held(delivery, now));
    if (wait <= 0) {
        write_ending(writer, task, STATUS(FAILED), REASON(EXPIRED));
        return 0;
    }
    delivery->held_since = delivery->held_since ? delivery->held_since : now;
    delivery->due_at = now + wait;
    delivery->has_slot = deferral.has_slot;
    delivery_writer_send(&writer->delivery_writer, delivery, now, task_hold(task));
    return wait;
}
