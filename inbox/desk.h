/* A source at run time: its configuration, its crews and its metrics. Safe from any thread. */
#pragma once

#include "common/crypto/signature.h"
#include "common/process/metrics.h"
#include "inbox/config/config.h"
#include "inbox/crew.h"

enum task {
    TASK_EVENTS,
    TASK_FOLLOW_UPS,
    TASK_LOOKUP,
    TASK_PULL,
    TASK_COUNT
};

struct queue_metrics {
    struct metric *processed;
    struct metric *failed;
    struct metric *dead;
    struct metric *oldest;
};

struct reconcile_metrics {
    struct metric *applied;
    struct metric *failed;
};

struct desk {
    const struct source *source;
    struct crew *crews[TASK_COUNT]; /* one with nothing to do has no threads */
    _Atomic int64_t last_burst;     /* on the steady clock */

    struct metric *answer_time;
    struct metric *accepted;
    struct metric *unavailable;
    struct metric *signature_failures[VERDICT_STALE + 1];
    struct queue_metrics events;
    struct queue_metrics follow_ups;
    struct reconcile_metrics lookup;
    struct reconcile_metrics pull;
};

void desk_init(struct desk *desk, const struct source *source, const struct settings *settings);

/* The schema must be ready. */
void desk_start(struct desk *desk);

/* Says that one commit stored this many of the source's webhooks. */
void desk_note_stored(struct desk *desk, unsigned count);

/* Webhooks can be stored far faster than they are processed, and it is the answers that senders
 * time. So in a burst, which the workers could not keep up with anyway, this has each pause between
 * events to leave the processors and PostgreSQL to the store. */
void desk_give_way(const struct desk *desk);

/* Call once the process is stopping, and nothing else uses the desk. */
void desk_close(struct desk *desk);

/* The step of each task's crew, each in its own file. The context is the desk. */
bool events_step(void *context, struct worker *worker, GError **error);
bool follow_ups_step(void *context, struct worker *worker, GError **error);
bool lookup_step(void *context, struct worker *worker, GError **error);
bool pull_step(void *context, struct worker *worker, GError **error);
