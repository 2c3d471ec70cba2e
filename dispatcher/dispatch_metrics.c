#include "dispatcher/dispatch_metrics.h"

#include "common/process/metrics.h"
#include "common/rules/names.h"

/* The first seven are in the order of AttemptError. */
static const char *const outcome_names[] = {"2xx",     "timeout", "dns", "network", "tls",
                                            "blocked", "token",   "3xx", "4xx",     "5xx"};
#define OUTCOME_3XX 7

static const char *const status_names[] = {NULL, "SKIPPED", "FAILED", "DELIVERED"};

struct dispatch_metrics {
    struct metric *attempts[G_N_ELEMENTS(outcome_names)];
    struct metric *ended[G_N_ELEMENTS(status_names)];
    struct metric *duration;
    struct metric *first_delay;
    struct metric *held_time;
    struct metric *in_flight;
    struct metric *suspect_in_flight;
    struct metric *waiting_bytes;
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

struct dispatch_metrics *dispatch_metrics_new(int max_sockets)
{
    struct dispatch_metrics *metrics = g_new0(struct dispatch_metrics, 1);
    counters_by("hookfleet_attempts_total", "HTTP attempts, by how they ended.", "outcome",
                outcome_names, G_N_ELEMENTS(outcome_names), metrics->attempts);
    counters_by("hookfleet_deliveries_ended_total", "Deliveries that a dispatcher ended.", "status",
                status_names, G_N_ELEMENTS(status_names), metrics->ended);
    metrics->duration =
        metric_histogram("hookfleet_attempt_duration_seconds", "Time that attempts took.", NULL);
    metrics->first_delay = metric_histogram(
        "hookfleet_first_attempt_delay_seconds",
        "Time from an event's append to a first attempt that was not deferred.", NULL);
    metrics->held_time =
        metric_histogram("hookfleet_deferred_attempt_delay_seconds",
                         "How long deferred deliveries were held back before an attempt.", NULL);
    metrics->in_flight = metric_gauge("hookfleet_requests_in_flight", "Attempts under way.", NULL);
    metrics->suspect_in_flight =
        metric_gauge("hookfleet_suspect_requests_in_flight",
                     "Attempts under way to endpoints that are slow, failing or unproven.", NULL);
    metrics->waiting_bytes = metric_gauge("hookfleet_lane_waiting_bytes",
                                          "Memory held by deliveries that wait in lanes.", NULL);
    metric_set(metric_gauge("hookfleet_max_sockets", "The MAX_SOCKETS setting.", NULL),
               max_sockets);
    return metrics;
}

void dispatch_metrics_free(struct dispatch_metrics *metrics)
{
    g_free(metrics);
}

static void observe_span(struct metric *histogram, int64_t from, int64_t to)
{
    metric_observe(histogram, (double)MAX(to - from, 0) / SECOND_MS);
}

void dispatch_metrics_note_attempt(struct dispatch_metrics *metrics, const struct task *task,
                                   const struct response *response, int64_t now)
{
    size_t class = MIN((size_t)response->http_status / 100, 5);
    metric_add(metrics->attempts[class >= 3 ? OUTCOME_3XX + class - 3 : response->error], 1);
    observe_span(metrics->duration, task->started_at, now);

    const delivery_t *delivery = task->delivery;
    if (delivery->held_since)
        observe_span(metrics->held_time, delivery->held_since, task->started_at);
    else if (delivery->attempts == 0)
        observe_span(metrics->first_delay, uuid_instant((const struct uuid *)delivery->id.data),
                     task->started_at);
}

void dispatch_metrics_note_status(struct dispatch_metrics *metrics, Hookfleet__V1__Status status)
{
    if (status != STATUS(PENDING))
        metric_add(metrics->ended[status], 1);
}

void dispatch_metrics_note_endings(struct dispatch_metrics *metrics, Hookfleet__V1__Status status,
                                   int64_t count)
{
    metric_add(metrics->ended[status], (double)count);
}

void dispatch_metrics_note_load(struct dispatch_metrics *metrics, const struct usage *load)
{
    metric_set(metrics->in_flight, load->active);
    metric_set(metrics->suspect_in_flight, load->suspect_active);
    metric_set(metrics->waiting_bytes, (double)(load->waiting_bytes + load->recalled_bytes));
}
