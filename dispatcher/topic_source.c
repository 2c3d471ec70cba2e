#include "dispatcher/topic_source.h"

#include "common/base/log.h"
#include "common/kafka/writing/delivery_writer.h"

/* A record that has waited this long shows that reading has fallen behind. */
#define LATE_MS 250

struct topic_source {
    struct task_source base;
    struct stage *stage;
    struct delivery_writer delivery_writer;
};

static void hold(void *ticket)
{
    ticket_hold(ticket);
}

static bool is_leaving(const void *ticket)
{
    return ticket_partition(ticket)->leaving;
}

/* The record that the delivery came in is still on the topic, so the next owner reads that. */
static void leave_original(void *ticket, const char *why)
{
    log_warn_sparingly("waiting deliveries stay where they are, for the next owner: %s", why);
    ticket_abandon(ticket);
}

/* A copy at the topic's end lets the commit pass the original, so no new owner repeats it. */
static void hand_over(struct task_source *base, struct task *task)
{
    struct topic_source *source = (struct topic_source *)base;
    if (ticket_partition(task->receipt)->lost) {
        ticket_abandon(g_steal_pointer(&task->receipt)); /* the next owner reads the original */
    } else {
        task->delivery->due_at = 0;
        delivery_writer_try(&source->delivery_writer, task->delivery, clock_now(), task_hold(task),
                            leave_original);
    }
    task_end(task);
}

struct topic_source *topic_source_new(struct stage *stage, const struct settings *settings)
{
    struct topic_source *source = g_new(struct topic_source, 1);
    *source = (struct topic_source){
        .base = {hold, ticket_release, is_leaving, .hand_over = hand_over}, .stage = stage};
    delivery_writer_init(&source->delivery_writer, stage->writer, settings);
    return source;
}

void topic_source_free(struct topic_source *source)
{
    g_free(source);
}

bool topic_source_read(struct topic_source *source, struct task **task, int64_t now)
{
    struct record record;
    if (!consumer_next(source->stage->consumer, &record))
        return false;
    g_autoptr(GError) error = NULL;
    delivery_t *delivery = delivery_unpack(record.value, &error);
    *task = delivery ? task_new(delivery, record.value.size, &source->base, record.ticket) : NULL;
    if (delivery)
        (*task)->job.is_late = now - record.appended_at > LATE_MS;
    else
        stage_reject(source->stage, &record, error->message);
    record_clear(&record);
    return true;
}
