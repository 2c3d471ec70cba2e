/* The backlog as a source of tasks. A task's receipt is its row (drain.h). Rounds run on a database
 * thread of their own, one after another; while they fail, the backlog waits and nothing else does.
 * For the loop's thread only. */
#pragma once

#include "common/kafka/stage.h"
#include "dispatcher/backlog/backlog_metrics.h"
#include "dispatcher/task.h"

/* All of it is borrowed. */
struct backlog_source_options {
    struct stage *stage;
    struct lanes *lanes;
    struct destinations *destinations;
    struct backlog_metrics *metrics;

    /* Takes a task, which it must end or give back. */
    void (*take)(void *context, struct task *task, bool has_expired);
    void *context;
};

/* It must outlive its tasks. */
struct backlog_source;
struct backlog_source *backlog_source_new(const struct backlog_source_options *options);
void backlog_source_free(struct backlog_source *source);

/* Call it when webhooks may have changed. */
void backlog_source_refresh(struct backlog_source *source);

/* Whether the last round failed, or this one is taking very long. */
bool backlog_source_is_away(const struct backlog_source *source);

/* The rest is for the source of ordered deliveries. */

/* The webhook's partition, if this process has it and it is not leaving; else NULL. */
struct partition *backlog_source_partition_of(struct backlog_source *source,
                                              const struct uuid *webhook);

/* Differs whenever those answers may. */
unsigned backlog_source_layout(const struct backlog_source *source);

/* Has the gauges count these too. */
void backlog_source_note_lines(struct backlog_source *source, const struct backlog_tally *tally);
