#include "inbox/desk.h"

#include "common/base/clock.h"
#include "common/process/process.h"

/* How soon work is found that another replica stored, dropped, or that was replayed. */
#define POLL_MS SECOND_MS
#define FOLLOW_UP_WORKERS 2
#define LEAST_BURST 16
#define BURST_PAUSE_MS 25

typedef struct metric *(*metric_kind)(const char *name, const char *help, const char *labels);

static struct metric *series(const struct desk *desk, metric_kind kind, const char *name,
                             const char *help, const char *label, const char *value)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_string_printf(labels, "source=\"%s\"", desk->source->name);
    if (label)
        g_string_append_printf(labels, ",%s=\"%s\"", label, value);
    return kind(name, help, labels->str);
}

static struct metric *answers(const struct desk *desk, const char *status)
{
    return series(desk, metric_counter, "hookfleet_inbox_answers_total",
                  "Answers to authentic webhooks.", "status", status);
}

static struct metric *signature_failures(const struct desk *desk, const char *reason)
{
    return series(desk, metric_counter, "hookfleet_inbox_signature_failures_total",
                  "Requests answered 401.", "reason", reason);
}

static struct queue_metrics queue_metrics(const struct desk *desk, const char *queue)
{
    return (struct queue_metrics){
        series(desk, metric_counter, "hookfleet_inbox_processed_total",
               "Events and follow-ups that were processed.", "queue", queue),
        series(desk, metric_counter, "hookfleet_inbox_failures_total",
               "Attempts at events and follow-ups that failed.", "queue", queue),
        series(desk, metric_gauge, "hookfleet_inbox_dead", "Dead events and follow-ups.", "queue",
               queue),
        series(desk, metric_gauge, "hookfleet_inbox_oldest_unprocessed_seconds",
               "Age of the oldest that is neither processed nor dead.", "queue", queue),
    };
}

static struct reconcile_metrics reconcile_metrics(const struct desk *desk, const char *origin)
{
    return (struct reconcile_metrics){
        series(desk, metric_counter, "hookfleet_inbox_reconciled_total",
               "Events applied by reconciliation, which no webhook brought.", "origin", origin),
        series(desk, metric_counter, "hookfleet_inbox_reconcile_failures_total",
               "Calls by reconciliation that failed.", "origin", origin),
    };
}

static void init_metrics(struct desk *desk)
{
    desk->answer_time = series(desk, metric_histogram, "hookfleet_inbox_answer_seconds",
                               "From an authentic webhook's last byte to its answer.", NULL, NULL);
    desk->accepted = answers(desk, "200");
    desk->unavailable = answers(desk, "503");
    desk->signature_failures[VERDICT_UNSIGNED] = signature_failures(desk, "unsigned");
    desk->signature_failures[VERDICT_WRONG_KEY] = signature_failures(desk, "wrong_key");
    desk->signature_failures[VERDICT_STALE] = signature_failures(desk, "clock_skew");
    desk->events = queue_metrics(desk, "events");
    desk->follow_ups = queue_metrics(desk, "follow_ups");
    desk->lookup = reconcile_metrics(desk, "lookup");
    desk->pull = reconcile_metrics(desk, "hookfleet");
}

/* How long one of its SQL handlers may run. */
static int64_t statement_time(const struct handler *handler)
{
    return handler && handler->function ? handler->timeout : 0;
}

void desk_init(struct desk *desk, const struct source *source, const struct settings *settings)
{
    *desk = (struct desk){.source = source};
    init_metrics(desk);
    int64_t follow_up_time = 0;
    for (size_t i = 0; i < source->follow_up_count; i++)
        follow_up_time = MAX(follow_up_time, statement_time(source->follow_ups[i].handler));

    const char *name = source->name;
    const struct crew_plan plans[TASK_COUNT] = {
        [TASK_EVENTS] = {name, "working on events", source->concurrency, POLL_MS,
                         statement_time(source->handler), events_step, desk},
        [TASK_FOLLOW_UPS] = {name, "working on follow-ups",
                             source->follow_up_count ? FOLLOW_UP_WORKERS : 0, POLL_MS,
                             follow_up_time, follow_ups_step, desk},
        [TASK_LOOKUP] = {name, "reconciling by subject", source->lookup != NULL,
                         source->lookup ? source->lookup->every : 0, 0, lookup_step, desk},
        [TASK_PULL] = {name, "reconciling from hookfleet", source->pull != NULL,
                       source->pull ? source->pull->every : 0, 0, pull_step, desk},
    };
    for (int task = 0; task < TASK_COUNT; task++)
        desk->crews[task] = crew_new(&plans[task], settings);
}

void desk_start(struct desk *desk)
{
    for (int task = 0; task < TASK_COUNT; task++)
        crew_start(desk->crews[task]);
}

void desk_note_stored(struct desk *desk, unsigned count)
{
    if (count >= MAX(LEAST_BURST, 4 * desk->source->concurrency))
        desk->last_burst = clock_steady();
    crew_wake(desk->crews[TASK_EVENTS], 0);
}

void desk_give_way(const struct desk *desk)
{
    if (clock_steady() - desk->last_burst < BURST_PAUSE_MS)
        process_sleep(BURST_PAUSE_MS);
}

void desk_close(struct desk *desk)
{
    /* Crews wake each other, so none is freed while any runs. */
    for (int task = 0; task < TASK_COUNT; task++)
        crew_stop(desk->crews[task]);
    for (int task = 0; task < TASK_COUNT; task++)
        crew_free(desk->crews[task]);
}
