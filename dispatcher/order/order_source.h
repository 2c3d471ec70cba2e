/* The lines of ordered webhooks as a source of tasks. A task's receipt is its head (heads.h).
 * Rounds run on a database thread of their own, one after another; while they fail, ordered
 * webhooks wait and nothing else does. For the loop's thread only. */
#pragma once

#include "dispatcher/backlog/backlog_source.h"
#include "dispatcher/dispatch_metrics.h"

/* All of it is borrowed. */
struct order_source_options {
    struct stage *stage;
    struct lanes *lanes;
    struct directory *directory;
    struct destinations *destinations;
    struct backlog_source *backlog; /* knows whose partition a webhook is, and shows the gauges */
    struct dispatch_metrics *metrics;

    /* Takes a task, which it must end or hand over. */
    void (*take)(void *context, struct task *task);
    void *context;
};

/* It must outlive its tasks. */
struct order_source;
struct order_source *order_source_new(const struct order_source_options *options);
void order_source_free(struct order_source *source);
