/* A hop ends at a record's append time plus its topic's delay, so each partition's records fall due
 * in order. A record that is due goes straight on. The others wait in a line for their partition,
 * which is paused while that line is full. */
#include "scheduler/scheduler.h"

#include "common/kafka/lag/lag_watch.h"
#include "common/kafka/stage.h"
#include "common/kafka/topics.h"
#include "common/kafka/writing/delivery_writer.h"
#include "common/process/metrics.h"

/* Enough to keep a busy partition on time while a pause is being lifted. */
#define LINE_BYTES ((size_t)512 * 1024)
#define RECORD_OVERHEAD 400
#define READS_PER_TURN 512

/* clang-format off */
static const char *const tuning[] = {
    "fetch.wait.max.ms", "250", /* also how long a resumed partition waits to be fetched */
    NULL,
};
/* clang-format on */

struct scheduler {
    const struct settings *settings;
    struct stage stage;
    struct delivery_writer delivery_writer;
    struct alarm *alarm;
    struct metric *lateness;
};

struct line {
    int64_t delay;
    GQueue waiting;
    size_t bytes;
};

struct waiting {
    GList link;
    struct ticket *ticket;
    delivery_t *delivery;
    size_t weight;
    int64_t hop_end;
};

static struct line *line_of(const struct scheduler *scheduler, struct partition *partition)
{
    if (!partition->data) {
        struct line *line = partition->data = g_new0(struct line, 1);
        line->delay = topic_retry_delay(scheduler->settings, partition->topic);
    }
    return partition->data;
}

static struct waiting *line_pop(struct line *line)
{
    struct waiting *waiting = g_queue_pop_head_link(&line->waiting)->data;
    line->bytes -= waiting->weight;
    return waiting;
}

static void waiting_free(struct waiting *waiting)
{
    delivery_free(waiting->delivery);
    g_free(waiting);
}

static void send_due(struct scheduler *scheduler, struct partition *partition, int64_t now)
{
    struct line *line = partition->data;
    while (line->waiting.head && !writer_is_full(scheduler->stage.writer)) {
        int64_t wait = ((struct waiting *)line->waiting.head->data)->hop_end - now;
        if (wait > 0) {
            alarm_within(scheduler->alarm, MIN(wait, SECOND_MS)); /* the clock may be set */
            break;
        }
        struct waiting *due = line_pop(line);
        delivery_writer_send(&scheduler->delivery_writer, due->delivery, now,
                             (struct callback){ticket_release, due->ticket});
        metric_observe(scheduler->lateness, (double)(now - due->hop_end) / SECOND_MS);
        waiting_free(due);
    }
    if (line->bytes >= LINE_BYTES || line->bytes <= LINE_BYTES / 2)
        consumer_pause(scheduler->stage.consumer, partition, line->bytes >= LINE_BYTES);
}

static void take_record(struct scheduler *scheduler, const struct record *record, int64_t now)
{
    g_autoptr(GError) error = NULL;
    delivery_t *delivery = delivery_unpack(record->value, &error);
    if (!delivery) {
        stage_reject(&scheduler->stage, record, error->message);
        return;
    }
    struct line *line = line_of(scheduler, record->partition);
    struct waiting *waiting = g_new(struct waiting, 1);
    *waiting = (struct waiting){
        .link.data = waiting,
        .ticket = record->ticket,
        .delivery = delivery,
        .weight = record->value.size + RECORD_OVERHEAD,
        .hop_end = retry_hop_end(scheduler->settings->retry_delays, record->appended_at,
                                 line->delay, delivery->due_at),
    };
    g_queue_push_tail_link(&line->waiting, &waiting->link);
    line->bytes += waiting->weight;
    send_due(scheduler, record->partition, now);
}

static void advance(void *context)
{
    struct scheduler *scheduler = context;
    struct consumer *consumer = scheduler->stage.consumer;
    int64_t now = clock_now();
    const GPtrArray *partitions = consumer_partitions(consumer);
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        if (partition->data)
            send_due(scheduler, partition, now);
    }
    for (int reads = 0; reads < READS_PER_TURN; reads++) {
        struct record record;
        if (writer_is_full(scheduler->stage.writer) || !consumer_next(consumer, &record))
            return;
        take_record(scheduler, &record, now);
        record_clear(&record);
    }
    consumer_wake(consumer);
}

static void on_leaving(void *context G_GNUC_UNUSED, struct partition *partition)
{
    g_autofree struct line *line = g_steal_pointer(&partition->data);
    while (line && line->waiting.head) {
        struct waiting *waiting = line_pop(line);
        ticket_abandon(waiting->ticket);
        waiting_free(waiting);
    }
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    struct scheduler scheduler = {.settings = settings};
    g_autofree char *pattern = topics_retry_pattern(settings);
    struct consumer_options options = {.subscription = pattern,
                                       .tuning = tuning,
                                       .readable = {advance, &scheduler},
                                       .leaving = on_leaving};
    if (!stage_open(&scheduler.stage, role, settings, &options, error))
        return false;
    for (size_t hop = 0; hop < settings->retry_delays->hop_count; hop++) {
        g_autofree char *topic = topic_of_hop(settings, hop);
        topic_watch_add(scheduler.stage.topics, topic, false);
    }
    delivery_writer_init(&scheduler.delivery_writer, scheduler.stage.writer, settings);
    scheduler.alarm = alarm_new(scheduler.stage.loop, options.readable);
    scheduler.lateness =
        metric_histogram("hookfleet_scheduler_lateness_seconds",
                         "How long after falling due records left the retry topics.", NULL);

    struct lag_watch *lag_watch = lag_watch_start(settings);
    consumer_join(scheduler.stage.consumer);
    consumer_run(scheduler.stage.consumer);
    stage_close(&scheduler.stage);
    lag_watch_finish(lag_watch);
    return true;
}

const struct role_type scheduler_role = {"scheduler", run};
