#include "dispatcher/task.h"

#define TASK_OVERHEAD 512

struct task *task_new(delivery_t *delivery, size_t size, struct task_source *source, void *receipt)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){
        .job.weight = size + TASK_OVERHEAD,
        .delivery = delivery,
        .source = source,
        .receipt = receipt,
    };
    return task;
}

void task_end(struct task *task)
{
    if (task->receipt)
        task->source->release(task->receipt);
    delivery_free(task->delivery);
    g_clear_pointer(&task->endpoint, endpoint_unref);
    g_free(task);
}

struct callback task_hold(const struct task *task)
{
    task->source->hold(task->receipt);
    return (struct callback){task->source->release, task->receipt};
}

const char *task_account(const struct task *task)
{
    const struct webhook *webhook =
        task->endpoint ? task->endpoint->webhook : task->destination->webhook;
    return webhook && webhook->account ? webhook->account : "";
}
