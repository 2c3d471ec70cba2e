#include "dispatcher/order/order_source.h"

#include "common/base/log.h"
#include "common/db/worker.h"
#include "common/rules/names.h"
#include "dispatcher/order/heads.h"
#include "dispatcher/order/line_store.h"

#define STATEMENT_MS (10 * SECOND_MS)
#define FAILURE_REST_MS 400
#define ALL_NEWS_MS (10 * SECOND_MS)

/* How often to ask for news. A fleet with no ordered webhook may still have a deleted one's lines,
 * which the reads of all news find. */
#define NEWS_MS 50
#define UNUSED_TICK_MS 400

/* What a head takes in memory beside its record. */
#define HEAD_OVERHEAD 600

struct order_source {
    struct task_source base;
    struct order_source_options options;
    struct heads *heads;
    struct db_worker *worker;
    struct alarm *alarm;
    int64_t news_at;
    int64_t all_news_at;
    int64_t rest_until;
    unsigned layout; /* of partitions, when all news were last asked for */

    /* The worker's, during a round. */
    struct line_store store;
    struct line_round round;
};

static bool is_leaving(const void *head)
{
    return head_partition(head)->leaving;
}

static void give_back(struct task_source *base G_GNUC_UNUSED, struct task *task)
{
    head_give_back(g_steal_pointer(&task->receipt));
    task_end(task);
}

static const char *find_obstacle(const struct task *task)
{
    return head_may_start(task->receipt, task->destination->webhook->timeout, clock_steady())
               ? NULL
               : "the lease on an ordered webhook could not be renewed in PostgreSQL";
}

static void keep_retry(const struct task *task, int64_t wait)
{
    head_keep(task->receipt, task->delivery->attempts, clock_steady() + wait);
}

static struct partition *partition_of(void *context, const struct uuid *webhook)
{
    return backlog_source_partition_of(((struct order_source *)context)->options.backlog, webhook);
}

static struct destination *destination_of(const struct order_source *source,
                                          const struct uuid *webhook, int64_t now)
{
    return destinations_for(source->options.destinations, webhook, 0, now);
}

static struct line_outlook look(void *context, const struct uuid *webhook, bool has_due_heads,
                                int64_t now)
{
    const struct destination *destination = destination_of(context, webhook, now);
    struct lane *lane = destination->lane;
    lane_set_backlog(lane, true);
    bool lane_holds_back = has_due_heads || lane_has_waiting(lane) || lane_limits(lane)->paused;
    enum wait_cause cause =
        lane_holds_back && !lane_limits(lane)->unsure ? lane_wait_cause(lane, now) : WAIT_ORDER;
    return (struct line_outlook){.timeout =
                                     destination->webhook ? destination->webhook->timeout : 0,
                                 .has_ended = lane_limits(lane)->ended,
                                 .cause = cause,
                                 .detail = cause == WAIT_FAULT ? lane_fault(lane) : NULL};
}

static int appetite(void *context, const struct uuid *webhook, int most, size_t size, int64_t now)
{
    const struct order_source *source = context;
    const struct lane *lane = destination_of(source, webhook, now)->lane;
    int wanted = lane_limits(lane)->ended ? 0 : lane_appetite(lane, now);
    return wanted == 0 ? 0
                       : lanes_grant_recall(source->options.lanes, lane, MIN(wanted, most),
                                            size + HEAD_OVERHEAD, now);
}

/* Nothing may pass an unusable head, so it stays until its webhook is disabled or it expires. */
static void take(void *context, struct head *head, const struct found_head *found)
{
    struct order_source *source = context;
    g_autoptr(GError) error = NULL;
    delivery_t *delivery = delivery_unpack(found->record, &error);
    if (!delivery) {
        log_warn_sparingly("the head of a line is unusable: %s", error->message);
        source->rest_until = clock_steady() + NEWS_MS;
        head_give_back(head);
        return;
    }
    struct uuid id;
    uuid_from_bytes(span_of_binary(delivery->id), &id);
    head_name(head, &id);
    delivery->attempts = found->attempts;
    struct task *task = task_new(delivery, found->record.size, &source->base, head);
    task->job.is_recalled = true;
    source->options.take(source->options.context, task);
}

static void wake(void *source)
{
    alarm_within(((struct order_source *)source)->alarm, 0);
}

static void forget(void *context, const struct uuid *webhook)
{
    lane_set_backlog(destination_of(context, webhook, clock_steady())->lane, false);
}

static bool run_round(void *context, struct db *db, GError **error)
{
    struct order_source *source = context;
    return line_store_run(&source->store, db, &source->round, error);
}

static void count_endings(const struct order_source *source)
{
    const GArray *visits = source->round.visits;
    for (guint i = 0; i < visits->len; i++) {
        const struct line_visit *visit = &g_array_index(visits, struct line_visit, i);
        dispatch_metrics_note_endings(source->options.metrics, STATUS(SKIPPED), visit->skipped);
        dispatch_metrics_note_endings(source->options.metrics, STATUS(FAILED), visit->expired);
    }
}

static void end_round(void *context, const GError *error)
{
    struct order_source *source = context;
    if (error) {
        log_warn_sparingly("ordered webhooks wait: %s", error->message);
        heads_fail(source->heads);
        source->all_news_at = 0;
        source->rest_until = clock_steady() + FAILURE_REST_MS;
    } else {
        heads_succeed(source->heads, &source->round, clock_steady());
        count_endings(source);
    }
    if (source->round.visits->len > 0)
        consumer_wake(source->options.stage->consumer);
    line_store_end_round(&source->store);
    line_round_clear(&source->round);
    wake(source);
}

static bool is_in_use(const struct order_source *source)
{
    return catalog_ordered_since(directory_catalog(source->options.directory)) ||
           !heads_are_idle(source->heads);
}

static enum line_news choose_news(struct order_source *source, int64_t now)
{
    unsigned layout = backlog_source_layout(source->options.backlog);
    if (now < source->news_at)
        return NEWS_NONE;
    source->news_at = now + (is_in_use(source) ? NEWS_MS : UNUSED_TICK_MS);
    if (consumer_partitions(source->options.stage->consumer)->len == 0)
        return NEWS_NONE;
    if (now < source->all_news_at && layout == source->layout)
        return is_in_use(source) ? NEWS_FRESH : NEWS_NONE;
    source->all_news_at = now + ALL_NEWS_MS;
    source->layout = layout;
    return NEWS_ALL;
}

static void begin_round(void *context)
{
    struct order_source *source = context;
    int64_t now = clock_steady();
    if (!db_worker_is_idle(source->worker))
        return;
    if (now < source->rest_until) {
        alarm_within(source->alarm, source->rest_until - now);
        return;
    }
    struct line_round *round = &source->round;
    line_round_init(round);
    round->wanted_news = choose_news(source, now);
    lanes_begin_recall(source->options.lanes);
    int64_t next = heads_plan(source->heads, round, now);
    backlog_source_note_lines(source->options.backlog, heads_tally(source->heads));
    if (round->wanted_news != NEWS_NONE || round->visits->len > 0) {
        db_worker_submit(source->worker, (struct db_job){run_round, end_round, source});
    } else {
        line_round_clear(round);
        alarm_within(source->alarm, MIN(next, source->news_at) - now);
    }
}

struct order_source *order_source_new(const struct order_source_options *options)
{
    const struct stage *stage = options->stage;
    struct order_source *source = g_new(struct order_source, 1);
    *source = (struct order_source){
        .base = {head_hold, head_release, is_leaving, give_back, find_obstacle, keep_retry},
        .options = *options,
        .heads = heads_new(
            &(struct heads_host){partition_of, look, appetite, take, wake, forget, source}),
        .worker = db_worker_new(stage->loop, stage->settings->database_url, STATEMENT_MS),
        .alarm = alarm_new(stage->loop, (struct callback){begin_round, source}),
        .store.holder = uuid_random(clock_now()),
    };
    wake(source);
    return source;
}

void order_source_free(struct order_source *source)
{
    db_worker_free(source->worker);
    line_round_clear(&source->round);
    line_store_clear(&source->store);
    heads_free(source->heads);
    g_free(source);
}
