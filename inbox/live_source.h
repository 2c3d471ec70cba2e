/* A source at run time: its configuration, its pools and its metrics. Safe from any thread. */
#pragma once

#include "common/process/metrics.h"
#include "inbox/config/config.h"
#include "inbox/work/outage.h"
#include "inbox/work/worker_pool.h"

enum source_task {
    TASK_EVENTS,
    TASK_FOLLOW_UPS,
    TASK_ASK_PROVIDER,
    TASK_ASK_HOOKFLEET,
    TASK_RETENTION,
    TASK_COUNT
};

struct queue_metrics {
    struct metric *processed;
    struct metric *failed;
    struct metric *dead;
    struct metric *oldest;
    struct metric *outage;
};

struct reconcile_metrics {
    struct metric *applied;
    struct metric *failed;
};

struct live_source {
    const struct source *source;
    struct worker_pool *pools[TASK_COUNT]; /* one with nothing to do has no threads */
    _Atomic int64_t last_burst;            /* on the steady clock */
    struct outage outage;                  /* of the events' handler */
    struct outage *follow_up_outages;      /* one for each follow-up */

    struct metric *answer_time;
    struct metric *accepted;
    struct metric *unavailable;
    struct queue_metrics events;
    struct queue_metrics follow_ups;
    struct reconcile_metrics subject_lookup;
    struct reconcile_metrics hookfleet_lookup;
};

void live_source_init(struct live_source *live, const struct source *source,
                      const struct settings *settings);

/* The schema must be ready. */
void live_source_start(struct live_source *live);

/* Says that one commit stored this many of the source's webhooks. */
void live_source_note_stored(struct live_source *live, unsigned count);

/* Webhooks can be stored far faster than they are processed, and it is the answers that senders
 * time. So in a burst, which the workers could not keep up with anyway, this has each pause between
 * events to leave the processors and PostgreSQL to the store. */
void live_source_give_way(const struct live_source *live);

/* Sets the gauges of its handlers' outages. One whose queue is empty is over, since another replica
 * has seen its end, or there is nothing left to find out with. */
void live_source_note_queues(struct live_source *live, bool has_events, bool has_follow_ups);

/* Call once the process is stopping, and nothing else uses the live source. */
void live_source_close(struct live_source *live);

/* The step of each task's pool, each in its own file. The context is the live source. */
bool events_step(void *context, struct worker *worker, GError **error);
bool follow_ups_step(void *context, struct worker *worker, GError **error);
bool retention_step(void *context, struct worker *worker, GError **error);
bool ask_provider_step(void *context, struct worker *worker, GError **error);
bool ask_hookfleet_step(void *context, struct worker *worker, GError **error);
