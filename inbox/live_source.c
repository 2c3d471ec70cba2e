#include "inbox/live_source.h"

#include "common/base/clock.h"
#include "common/process/process.h"

/* How soon work is found that another replica stored, dropped, or that was replayed. */
#define POLL_MS SECOND_MS
#define FOLLOW_UP_WORKERS 2
#define LEAST_BURST 16
#define BURST_PAUSE_MS 25

/* A round of deleting reads all of a source's events, so there are few in a period of retention. */
#define RETENTION_ROUNDS 20

typedef struct metric *(*metric_kind)(const char *name, const char *help, const char *labels);

static struct metric *series(const struct live_source *live, metric_kind kind, const char *name,
                             const char *help, const char *label, const char *value)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_string_printf(labels, "source=\"%s\"", live->source->name);
    if (label)
        g_string_append_printf(labels, ",%s=\"%s\"", label, value);
    return kind(name, help, labels->str);
}

static struct metric *answers(const struct live_source *live, const char *status)
{
    return series(live, metric_counter, "hookfleet_inbox_answers_total",
                  "Answers to authentic webhooks.", "status", status);
}

static struct queue_metrics queue_metrics(const struct live_source *live, const char *queue)
{
    return (struct queue_metrics){
        series(live, metric_counter, "hookfleet_inbox_processed_total",
               "Events and follow-ups that were processed.", "queue", queue),
        series(live, metric_counter, "hookfleet_inbox_failures_total",
               "Attempts at events and follow-ups that failed.", "queue", queue),
        series(live, metric_gauge, "hookfleet_inbox_dead", "Dead events and follow-ups.", "queue",
               queue),
        series(live, metric_gauge, "hookfleet_inbox_oldest_unprocessed_seconds",
               "Age of the oldest that is neither processed nor dead.", "queue", queue),
        series(live, metric_gauge, "hookfleet_inbox_handler_unavailable_seconds",
               "How long the handler has been unreachable, or answered 502, 503 or 504.", "queue",
               queue),
    };
}

static struct reconcile_metrics reconcile_metrics(const struct live_source *live,
                                                  const char *origin)
{
    return (struct reconcile_metrics){
        series(live, metric_counter, "hookfleet_inbox_reconciled_total",
               "Events applied by reconciliation, which no webhook brought.", "origin", origin),
        series(live, metric_counter, "hookfleet_inbox_reconcile_failures_total",
               "Calls by reconciliation that failed.", "origin", origin),
    };
}

static void init_metrics(struct live_source *live)
{
    live->answer_time = series(live, metric_histogram, "hookfleet_inbox_answer_seconds",
                               "From an authentic webhook's last byte to its answer.", NULL, NULL);
    live->accepted = answers(live, "200");
    live->unavailable = answers(live, "503");
    live->events = queue_metrics(live, "events");
    live->follow_ups = queue_metrics(live, "follow_ups");
    live->subject_lookup = reconcile_metrics(live, "lookup");
    live->hookfleet_lookup = reconcile_metrics(live, "hookfleet");
}

/* How long one of its SQL handlers may run. */
static int64_t statement_time(const struct handler *handler)
{
    return handler && handler->function ? handler->timeout : 0;
}

void live_source_init(struct live_source *live, const struct source *source,
                      const struct settings *settings)
{
    *live = (struct live_source){.source = source};
    init_metrics(live);
    outage_init(&live->outage, source->name, "the handler");
    live->follow_up_outages = g_new(struct outage, source->follow_up_count);
    int64_t follow_up_time = 0;
    for (size_t i = 0; i < source->follow_up_count; i++) {
        outage_init(&live->follow_up_outages[i], source->name, "a follow-up's handler");
        follow_up_time = MAX(follow_up_time, statement_time(source->follow_ups[i].handler));
    }

    const char *name = source->name;
    const struct worker_pool_plan plans[TASK_COUNT] = {
        [TASK_EVENTS] = {name, "working on events", source->concurrency, POLL_MS,
                         statement_time(source->handler), events_step, live},
        [TASK_FOLLOW_UPS] = {name, "working on follow-ups",
                             source->follow_up_count ? FOLLOW_UP_WORKERS : 0, POLL_MS,
                             follow_up_time, follow_ups_step, live},
        [TASK_ASK_PROVIDER] = {name, "reconciling by subject", source->subject_lookup != NULL,
                               source->subject_lookup ? source->subject_lookup->every : 0, 0,
                               ask_provider_step, live},
        [TASK_ASK_HOOKFLEET] = {name, "reconciling from hookfleet",
                                source->hookfleet_lookup != NULL,
                                source->hookfleet_lookup ? source->hookfleet_lookup->every : 0, 0,
                                ask_hookfleet_step, live},
        [TASK_RETENTION] = {name, "deleting old events", source->retention != 0,
                            CLAMP(source->retention / RETENTION_ROUNDS, SECOND_MS, DAY_MS), 0,
                            retention_step, live},
    };
    for (int task = 0; task < TASK_COUNT; task++)
        live->pools[task] = worker_pool_new(&plans[task], settings);
}

void live_source_start(struct live_source *live)
{
    for (int task = 0; task < TASK_COUNT; task++)
        worker_pool_start(live->pools[task]);
}

void live_source_note_stored(struct live_source *live, unsigned count)
{
    if (count >= MAX(LEAST_BURST, 4 * live->source->concurrency))
        live->last_burst = clock_steady();
    worker_pool_wake(live->pools[TASK_EVENTS], 0);
}

void live_source_give_way(const struct live_source *live)
{
    if (clock_steady() - live->last_burst < BURST_PAUSE_MS)
        process_sleep(BURST_PAUSE_MS);
}

void live_source_note_queues(struct live_source *live, bool has_events, bool has_follow_ups)
{
    if (!has_events)
        outage_end(&live->outage);
    metric_set(live->events.outage, (double)outage_length(&live->outage) / SECOND_MS);
    int64_t longest = 0;
    for (size_t i = 0; i < live->source->follow_up_count; i++) {
        if (!has_follow_ups)
            outage_end(&live->follow_up_outages[i]);
        int64_t length = outage_length(&live->follow_up_outages[i]);
        longest = MAX(longest, length);
    }
    metric_set(live->follow_ups.outage, (double)longest / SECOND_MS);
}

void live_source_close(struct live_source *live)
{
    /* Pools wake each other, so none is freed while any runs. */
    for (int task = 0; task < TASK_COUNT; task++)
        worker_pool_stop(live->pools[task]);
    for (int task = 0; task < TASK_COUNT; task++)
        worker_pool_free(live->pools[task]);
    outage_clear(&live->outage);
    for (size_t i = 0; i < live->source->follow_up_count; i++)
        outage_clear(&live->follow_up_outages[i]);
    g_free(live->follow_up_outages);
}
