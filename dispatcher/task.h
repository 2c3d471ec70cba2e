/* A delivery in the dispatcher's hands. It comes from a source, which keeps its own copy until the
 * task has ended and all that follows from it is durable. */
#pragma once

#include "common/process/loop.h"
#include "dispatcher/destinations.h"

struct task;

/* A source gives each task a receipt, with one hold on it. When the last hold has been released,
 * the source may forget the delivery. */
struct task_source {
    void (*hold)(void *receipt);
    void (*release)(void *receipt);

    /* Whether the delivery is passing to another dispatcher. */
    bool (*is_leaving)(const void *receipt);
    /* Leaves an untried task to whoever next reads the source, and ends it. */
    void (*hand_over)(struct task_source *source, struct task *task);

    /* These two are NULL unless the source keeps its deliveries in order. */

    /* NULL if the task may start now, and otherwise why not. */
    const char *(*find_obstacle)(const struct task *task);
    /* Keeps the delivery for a retry after `wait`, in place of a retry topic. */
    void (*keep_retry)(const struct task *task, int64_t wait);
};

struct task {
    struct job job;
    delivery_t *delivery;
    struct task_source *source;
    void *receipt; /* NULL if the source has taken it back */

    struct destination *destination; /* once the dispatcher has taken it */
    struct endpoint *endpoint;       /* once started */
    int64_t started_at;
};

/* Takes the delivery, which was `size` bytes in the source, and the receipt's hold. */
struct task *task_new(delivery_t *delivery, size_t size, struct task_source *source, void *receipt);

/* Frees it, and releases its own hold. */
void task_end(struct task *task);

/* Takes a hold for something that must be durable first. Run the callback once it is. */
struct callback task_hold(const struct task *task);

/* Its webhook's account; empty while the directory does not have that webhook. */
const char *task_account(const struct task *task);

static inline struct task *task_of(struct job *job)
{
    return (struct task *)job;
}
