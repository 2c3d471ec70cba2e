#include "dispatcher/backlog/backlog_source.h"

#include "common/base/log.h"
#include "common/db/worker.h"
#include "common/kafka/topics.h"
#include "dispatcher/backlog/drain.h"
#include "dispatcher/backlog/store.h"

#define STATEMENT_MS (10 * SECOND_MS)
#define SILENCE_MS (2 * SECOND_MS)

/* After a round that brought this much, the next comes sooner: some lane is fast. */
#define LARGE_ROUND_BYTES ((size_t)1024 * 1024)
#define HURRIED_MS 20

struct backlog_source {
    struct task_source base;
    struct backlog_source_options options;
    struct drain *drain;
    struct db_worker *worker;
    struct alarm *alarm;
    char *topic;
    GPtrArray *owned; /* by number, a place for each of the topic's partitions; NULL if not ours */
    unsigned layout;
    struct backlog_tally in_lines;
    int64_t began_at;
    size_t brought;
    bool has_failed;

    /* The worker's, during a round. */
    struct backlog_store store;
    struct round round;
};

static bool is_leaving(const void *row)
{
    return row_partition(row)->leaving;
}

static void give_back(struct task_source *base G_GNUC_UNUSED, struct task *task)
{
    row_give_back(g_steal_pointer(&task->receipt));
    task_end(task);
}

/* As the writer chooses it. */
static struct partition *partition_of(void *context, const struct uuid *webhook)
{
    const GPtrArray *owned = ((struct backlog_source *)context)->owned;
    if (owned->len == 0)
        return NULL;
    struct uuid_text key = uuid_format(webhook);
    struct partition *partition = owned->pdata[rd_kafka_msg_partitioner_murmur2(
        NULL, key.text, strlen(key.text), (int32_t)owned->len, NULL, NULL)];
    return partition && !partition->leaving ? partition : NULL;
}

static struct lane *lane_of(void *context, const struct uuid *webhook)
{
    const struct backlog_source *source = context;
    return destinations_for(source->options.destinations, webhook, 0, clock_steady())->lane;
}

static void take(void *context, struct row *row, struct span record, bool has_expired)
{
    struct backlog_source *source = context;
    source->brought += record.size;
    g_autoptr(GError) error = NULL;
    delivery_t *delivery = delivery_unpack(record, &error);
    if (!delivery) {
        g_prefix_error(&error, "a row of the backlog is unusable: ");
        stage_bury(source->options.stage,
                   &(struct record){.partition = row_partition(row), .offset = -1, .value = record},
                   error->message, (struct callback){row_release, row});
        return;
    }
    struct task *task = task_new(delivery, record.size, &source->base, row);
    task->job.is_recalled = true;
    source->options.take(source->options.context, task, has_expired);
}

static void unref_unless_null(void *partition)
{
    if (partition)
        partition_unref(partition);
}

static void look_at_partitions(struct backlog_source *source)
{
    const struct stage *stage = source->options.stage;
    const GPtrArray *partitions = consumer_partitions(stage->consumer);
    g_autoptr(GPtrArray) before = source->owned;
    GPtrArray *owned = source->owned = g_ptr_array_new_with_free_func(unref_unless_null);
    int count = topic_watch_partitions(stage->topics, source->topic);
    g_ptr_array_set_size(owned, count);
    for (guint i = 0; count > 0 && i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        g_ptr_array_set_size(owned, MAX((int)owned->len, partition->number + 1));
        owned->pdata[partition->number] = partition_ref(partition);
    }
    if (owned->len != before->len ||
        (owned->len > 0 && memcmp(owned->pdata, before->pdata, owned->len * sizeof(void *)) != 0)) {
        drain_note_partitions(source->drain);
        source->layout++;
    }
}

static struct moment this_moment(void)
{
    return (struct moment){clock_steady(), clock_now()};
}

static bool run_round(void *context, struct db *db, GError **error)
{
    struct backlog_source *source = context;
    return backlog_store_run(&source->store, db, &source->round, error);
}

static void end_round(void *context, const GError *error)
{
    struct backlog_source *source = context;
    source->has_failed = error != NULL;
    source->brought = 0;
    if (error) {
        log_warn_sparingly("the backlog waits: %s", error->message);
        drain_fail(source->drain);
    } else {
        drain_succeed(source->drain, &source->round, this_moment());
        consumer_wake(source->options.stage->consumer);
    }
    backlog_store_end_round(&source->store);
    round_clear(&source->round);
    int64_t period = error || drain_is_idle(source->drain)  ? DRAIN_IDLE_MS
                     : source->brought >= LARGE_ROUND_BYTES ? HURRIED_MS
                                                            : DRAIN_TICK_MS;
    alarm_within(source->alarm, MAX(source->began_at + period - clock_steady(), HURRIED_MS / 2));
}

static void show_gauges(const struct backlog_source *source, int64_t now)
{
    struct backlog_tally tally = *drain_tally(source->drain);
    for (int cause = 0; cause < WAIT_CAUSES; cause++)
        backlog_tally_add(&tally, cause, source->in_lines.count[cause],
                          source->in_lines.oldest_at[cause]);
    backlog_metrics_show(source->options.metrics, &tally, now);
}

static void begin_round(void *context)
{
    struct backlog_source *source = context;
    struct moment now = this_moment();
    look_at_partitions(source);
    round_init(&source->round);
    bool has_partitions = consumer_partitions(source->options.stage->consumer)->len > 0;
    bool is_due = (has_partitions || !drain_is_idle(source->drain)) &&
                  drain_plan(source->drain, &source->round, now);
    show_gauges(source, now.wall);
    if (is_due) {
        source->began_at = now.steady;
        db_worker_submit(source->worker, (struct db_job){run_round, end_round, source});
    } else {
        round_clear(&source->round);
        alarm_within(source->alarm, DRAIN_TICK_MS);
    }
}

struct backlog_source *backlog_source_new(const struct backlog_source_options *options)
{
    const struct stage *stage = options->stage;
    struct backlog_source *source = g_new(struct backlog_source, 1);
    *source = (struct backlog_source){
        .base = {row_hold, row_release, is_leaving, .hand_over = give_back},
        .options = *options,
        .drain =
            drain_new(&(struct drain_host){options->lanes, partition_of, lane_of, take, source}),
        .worker = db_worker_new(stage->loop, stage->settings->database_url, STATEMENT_MS),
        .alarm = alarm_new(stage->loop, (struct callback){begin_round, source}),
        .topic = topic_name(stage->settings, TOPIC_DELIVERIES),
        .owned = g_ptr_array_new(),
    };
    begin_round(source);
    return source;
}

void backlog_source_free(struct backlog_source *source)
{
    db_worker_free(source->worker);
    round_clear(&source->round);
    backlog_store_clear(&source->store);
    drain_free(source->drain);
    g_ptr_array_unref(source->owned);
    g_free(source->topic);
    g_free(source);
}

void backlog_source_refresh(struct backlog_source *source)
{
    drain_refresh(source->drain);
}

bool backlog_source_is_away(const struct backlog_source *source)
{
    return source->has_failed ||
           (!db_worker_is_idle(source->worker) && clock_steady() - source->began_at > SILENCE_MS);
}

struct partition *backlog_source_partition_of(struct backlog_source *source,
                                              const struct uuid *webhook)
{
    return partition_of(source, webhook);
}

unsigned backlog_source_layout(const struct backlog_source *source)
{
    return source->layout;
}

void backlog_source_note_lines(struct backlog_source *source, const struct backlog_tally *tally)
{
    source->in_lines = *tally;
}
