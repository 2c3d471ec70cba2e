#include "dispatcher/sequel.h"

#include "common/base/log.h"
#include "common/kafka/outlet.h"
#include "common/process/metrics.h"
#include "common/rules/names.h"
#include "dispatcher/backlog.h"

/* The first six are in the order of AttemptError. */
static const char *const outcome_names[] = {"2xx",     "timeout", "dns", "network", "tls",
                                            "blocked", "3xx",     "4xx", "5xx"};
#define OUTCOME_3XX 6

static const char *const status_names[] = {NULL, "SKIPPED", "FAILED", "DELIVERED"};
static const char *const cause_names[DEFERRAL_CAUSES] = {"busy", "rate", "failing", "paused",
                                                         "fault"};

struct sequel {
    struct outlet outlet;
    struct results *results;
    struct metric *attempts[G_N_ELEMENTS(outcome_names)];
    struct metric *ended[G_N_ELEMENTS(status_names)];
    struct metric *deferrals[DEFERRAL_CAUSES];
    struct metric *duration;
    struct metric *first_delay;
    struct metric *held_time;
    struct backlog *backlogs[DEFERRAL_CAUSES];
    struct metric *deferred[DEFERRAL_CAUSES];
    struct alarm *recount;
};

static void counters_by(const char *name, const char *help, const char *label,
                        const char *const *values, size_t count, struct metric **counters)
{
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            continue;
        g_autofree char *labels = g_strdup_printf("%s=\"%s\"", label, values[i]);
        counters[i] = metric_counter(name, help, labels);
    }
}

static void show_backlogs(void *context)
{
    struct sequel *sequel = context;
    for (size_t cause = 0; cause < DEFERRAL_CAUSES; cause++) {
        int64_t count = backlog_count(sequel->backlogs[cause], clock_now());
        metric_set(sequel->deferred[cause], (double)count);
        if (count > 0)
            alarm_within(sequel->recount, SECOND_MS);
    }
}

static void start_backlogs(struct sequel *sequel, uv_loop_t *loop)
{
    sequel->recount = alarm_new(loop, (struct callback){show_backlogs, sequel});
    for (size_t cause = 0; cause < DEFERRAL_CAUSES; cause++) {
        g_autofree char *labels = g_strdup_printf("cause=\"%s\"", cause_names[cause]);
        sequel->backlogs[cause] = backlog_new(sequel->outlet.schedule);
        sequel->deferred[cause] = metric_gauge(
            "hookfleet_deferred_deliveries",
            "Deliveries that this process deferred, and are not due back yet.", labels);
    }
}

struct sequel *sequel_new(struct stage *stage, const struct settings *settings)
{
    struct sequel *sequel = g_new0(struct sequel, 1);
    outlet_init(&sequel->outlet, stage->writer, settings);
    sequel->results = results_new(stage->loop, stage->writer, settings);
    counters_by("hookfleet_attempts_total", "HTTP attempts, by how they ended.", "outcome",
                outcome_names, G_N_ELEMENTS(outcome_names), sequel->attempts);
    counters_by("hookfleet_deliveries_ended_total", "Deliveries that a dispatcher ended.", "status",
                status_names, G_N_ELEMENTS(status_names), sequel->ended);
    counters_by("hookfleet_deferrals_total",
                "Times that a delivery was sent to wait in a retry topic without an attempt.",
                "cause", cause_names, DEFERRAL_CAUSES, sequel->deferrals);
    sequel->duration =
        metric_histogram("hookfleet_attempt_duration_seconds", "Time that attempts took.", NULL);
    sequel->first_delay = metric_histogram(
        "hookfleet_first_attempt_delay_seconds",
        "Time from an event's append to a first attempt that was not deferred.", NULL);
    sequel->held_time =
        metric_histogram("hookfleet_deferred_attempt_delay_seconds",
                         "How long deferred deliveries were held back before an attempt.", NULL);
    start_backlogs(sequel, stage->loop);
    return sequel;
}

void sequel_free(struct sequel *sequel)
{
    for (size_t cause = 0; cause < DEFERRAL_CAUSES; cause++)
        backlog_free(sequel->backlogs[cause]);
    results_free(sequel->results);
    g_free(sequel);
}

static struct callback holding(struct ticket *ticket)
{
    return (struct callback){ticket_release, ticket_hold(ticket)};
}

static void write_result(struct sequel *sequel, Hookfleet__V1__Result *result,
                         struct ticket *ticket)
{
    if (result->status != STATUS(PENDING))
        metric_add(sequel->ended[result->status], 1);
    results_add(sequel->results, result, holding(ticket));
}

static void write_ending(struct sequel *sequel, const delivery_t *delivery, struct ticket *ticket,
                         Hookfleet__V1__Status status, Hookfleet__V1__Reason reason)
{
    Hookfleet__V1__Result result = delivery_result(delivery);
    result.status = status;
    result.reason = reason;
    write_result(sequel, &result, ticket);
}

static int64_t time_held(const delivery_t *delivery, int64_t now)
{
    return delivery->held_ms + (delivery->held_since ? MAX(now - delivery->held_since, 0) : 0);
}

static void count_attempt(struct sequel *sequel, const delivery_t *delivery,
                          const Hookfleet__V1__Attempt *attempt)
{
    size_t class = MIN(attempt->http_status / 100, 5);
    metric_add(sequel->attempts[class >= 3 ? OUTCOME_3XX + class - 3 : attempt->error], 1);
    metric_observe(sequel->duration, (double)attempt->duration_ms / SECOND_MS);
    if (delivery->held_since) {
        int64_t held = attempt->started_at - delivery->held_since;
        metric_observe(sequel->held_time, (double)MAX(held, 0) / SECOND_MS);
    } else if (delivery->attempts == 0) {
        int64_t delay = attempt->started_at - uuid_instant((const struct uuid *)delivery->id.data);
        metric_observe(sequel->first_delay, (double)MAX(delay, 0) / SECOND_MS);
    }
}

void sequel_attempted(struct sequel *sequel, delivery_t *delivery, struct ticket *ticket,
                      const struct webhook *webhook, int64_t started_at,
                      const struct response *response)
{
    int64_t now = clock_now();
    /* The detail can quote a certificate or an answer. */
    g_autofree char *detail = *response->detail ? g_utf8_make_valid(response->detail, -1) : NULL;
    Hookfleet__V1__Attempt attempt = HOOKFLEET__V1__ATTEMPT__INIT;
    attempt.started_at = started_at;
    attempt.duration_ms = (uint32_t)CLAMP(now - started_at, 0, INT32_MAX);
    attempt.http_status = (uint32_t)response->http_status;
    attempt.error = response->error;
    attempt.error_detail = detail ? detail : attempt.error_detail;
    attempt.response_snippet = binary_of(response->snippet.data, response->snippet.size);
    count_attempt(sequel, delivery, &attempt);

    struct retry_outcome outcome = {++delivery->attempts, response->http_status, response->error,
                                    response->retry_after};
    struct retry_decision decision =
        retry_decide(sequel->outlet.schedule, &webhook->retry, &outcome);
    Hookfleet__V1__Result result = delivery_result(delivery);
    result.status = decision.status;
    result.reason = decision.reason;
    result.attempt = &attempt;
    if (decision.status == STATUS(PENDING)) {
        result.next_attempt_at = delivery->due_at = now + decision.wait;
        delivery->held_ms = time_held(delivery, started_at);
        delivery->held_since = 0;
        delivery->has_slot = false;
        outlet_send(&sequel->outlet, delivery, now, holding(ticket));
    }
    write_result(sequel, &result, ticket);
}

void sequel_skipped(struct sequel *sequel, const delivery_t *delivery, struct ticket *ticket,
                    Hookfleet__V1__Reason reason)
{
    write_ending(sequel, delivery, ticket, STATUS(SKIPPED), reason);
}

void sequel_deferred(struct sequel *sequel, delivery_t *delivery, struct ticket *ticket,
                     struct deferral deferral, enum deferral_cause cause)
{
    int64_t now = clock_now();
    int64_t life_left = RETRY_MAX_HELD_MS - time_held(delivery, now);
    if (life_left <= 0) {
        write_ending(sequel, delivery, ticket, STATUS(FAILED), REASON(EXPIRED));
        return;
    }
    delivery->held_since = delivery->held_since ? delivery->held_since : now;
    delivery->due_at = now + MIN(deferral.wait, life_left);
    delivery->has_slot = deferral.has_slot;
    metric_add(sequel->deferrals[cause], 1);
    backlog_add(sequel->backlogs[cause], now, delivery->due_at - now);
    alarm_within(sequel->recount, SECOND_MS);
    outlet_send(&sequel->outlet, delivery, now, holding(ticket));
}

/* The record that the delivery came in is still on the topic, so the next owner reads that. */
static void leave_original(void *ticket, const char *why)
{
    log_warn_sparingly("waiting deliveries stay where they are, for the next owner: %s", why);
    ticket_abandon(ticket);
}

void sequel_handed_over(struct sequel *sequel, delivery_t *delivery, struct ticket *ticket)
{
    delivery->due_at = 0;
    outlet_try(&sequel->outlet, delivery, clock_now(), holding(ticket), leave_original);
}
