/* Events are read in batches. A batch is routed once the directory has been read after it was
 * fetched, so it meets every webhook confirmed before its events were emitted. If that read fails
 * or is slow, batches are routed from memory, and outage.h makes up for it afterwards. Ordered
 * webhooks have a path of their own (order/). */
#include "producer/producer.h"

#include "common/base/pace.h"
#include "common/db/directory.h"
#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "producer/event_record.h"
#include "producer/fanout.h"
#include "producer/order/order_router.h"
#include "producer/outage.h"

#define BATCH_RECORDS 1024
#define BATCH_BYTES ((size_t)2 * 1024 * 1024)
#define DIRECTORY_WAIT_MS 1000
#define REWIND_POLL_MS 10

struct producer {
    const struct settings *settings;
    struct stage stage;
    struct directory *directory;
    struct router *router;
    struct fanout *fanout;
    struct order_router *ordered;
    struct alarm *alarm;
    struct metric *events;
    struct metric *skipped;

    GArray *batch;     /* of records */
    uint64_t question; /* that was asked when the batch had been fetched */
    int64_t wait_until;
    struct pace pace; /* of batches, since each costs a read of the directory */
};

/* A partition's `data` is its outage, if it has one. */
static bool has_outage(const struct partition *partition, enum outage_state state)
{
    return partition->data && outage_state(partition->data) == state;
}

static void end_outage(struct partition *partition)
{
    g_clear_pointer(&partition->data, outage_free);
}

static void note_outage(const struct producer *producer, const struct record *record,
                        const char *account, struct routes *routes)
{
    struct partition *partition = record->partition;
    if (has_outage(partition, OUTAGE_OVER))
        end_outage(partition);
    if (!partition->data) {
        partition->data = outage_new(record->offset);
        partition_pin(partition, record->offset);
    }
    outage_note(partition->data, record->offset, producer->question, account, routes);
}

static void route_event(struct producer *producer, const struct record *record, struct event *event,
                        enum outage_pass pass)
{
    struct routes *routes = router_routes(producer->router, event->account);
    if (pass == PASS_FIRST && !directory_has_answered(producer->directory, producer->question)) {
        note_outage(producer, record, event->account, routes);
    } else if (!routes && producer->settings->skips_unknown_accounts) {
        metric_add(producer->skipped, 1);
    } else if (!routes) {
        g_autofree char *reason = g_strdup_printf("the account \"%s\" is unknown", event->account);
        stage_reject(&producer->stage, record, reason);
        return;
    }
    if (!routes) {
        ticket_release(record->ticket);
        return;
    }
    struct routing routing = {.routes = routes, .is_replay = pass == PASS_MISSED};
    if (routing.is_replay)
        routing.first_routes = outage_routes(record->partition->data, event->account);
    fanout_add(producer->fanout, record, event, routing);
}

static void route_record(struct producer *producer, const struct record *record)
{
    struct partition *partition = record->partition;
    enum outage_pass pass =
        partition->data ? outage_reach(partition->data, record->offset) : PASS_FIRST;
    struct event event;
    g_autoptr(GError) error = NULL;
    if (pass != PASS_NEEDLESS &&
        event_record_parse(record, producer->settings->default_account, &event, &error)) {
        route_event(producer, record, &event, pass);
        event_clear(&event);
    } else if (pass == PASS_FIRST) {
        stage_reject(&producer->stage, record, error->message);
    } else {
        ticket_release(record->ticket);
    }
    if (pass == PASS_FIRST)
        metric_add(producer->events, 1);
}

static void review_outage(struct producer *producer, struct partition *partition)
{
    if (directory_is_reachable(producer->directory))
        outage_review(partition->data, producer->router, directory_answered(producer->directory));
    else
        outage_note_failed_read(partition->data);

    if (has_outage(partition, OUTAGE_OPEN)) {
        partition_pin(partition, outage_first(partition->data));
    } else if (has_outage(partition, OUTAGE_OVER)) {
        end_outage(partition);
        partition_unpin(partition);
    }
}

/* What is routed from memory now would be routed twice. */
static bool awaits_replay(const struct producer *producer)
{
    const GPtrArray *partitions = consumer_partitions(producer->stage.consumer);
    for (guint i = 0; i < partitions->len; i++) {
        if (has_outage(partitions->pdata[i], OUTAGE_CLOSING) ||
            has_outage(partitions->pdata[i], OUTAGE_TO_REPLAY))
            return true;
    }
    return false;
}

/* No record may be in hand. */
static void start_replays(struct producer *producer)
{
    const GPtrArray *partitions = consumer_partitions(producer->stage.consumer);
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        if (!has_outage(partition, OUTAGE_TO_REPLAY))
            continue;
        if (partition->tickets > 0) {
            alarm_within(producer->alarm, REWIND_POLL_MS);
            continue;
        }
        outage_note_rewind(partition->data, partition_position(partition).offset);
        consumer_rewind(producer->stage.consumer, partition, outage_first(partition->data));
    }
}

/* If the batch is to wait for the directory, sees to it that advance() is called again. */
static bool batch_waits(struct producer *producer)
{
    if (directory_has_answered(producer->directory, producer->question) ||
        !directory_is_reachable(producer->directory))
        return false;
    if (awaits_replay(producer))
        return true;
    int64_t wait_left = producer->wait_until - clock_steady();
    if (wait_left <= 0 || !directory_answers_within(producer->directory, DIRECTORY_WAIT_MS))
        return false;
    alarm_within(producer->alarm, wait_left);
    return true;
}

static void route_batch(struct producer *producer)
{
    guint routed = 0;
    while (routed < producer->batch->len && !fanout_is_full(producer->fanout)) {
        struct record *record = &g_array_index(producer->batch, struct record, routed++);
        route_record(producer, record);
        record_clear(record);
    }
    g_array_remove_range(producer->batch, 0, routed);
}

static void fill_batch(struct producer *producer)
{
    int64_t now_us = g_get_monotonic_time();
    if (now_us < producer->pace.next_us) {
        alarm_within(producer->alarm, (producer->pace.next_us - now_us) / 1000 + 1);
        return;
    }
    struct record record;
    size_t bytes = 0;
    bool is_full = false;
    while (!is_full && consumer_next(producer->stage.consumer, &record)) {
        g_array_append_val(producer->batch, record);
        bytes += record.value.size;
        is_full = producer->batch->len >= BATCH_RECORDS || bytes >= BATCH_BYTES;
    }
    if (producer->batch->len == 0)
        return;
    if (!is_full) /* or else waiting would not make the next one larger */
        pace_spend(&producer->pace, 1, producer->batch->len, now_us);
    producer->question = directory_ask(producer->directory);
    producer->wait_until = clock_steady() + DIRECTORY_WAIT_MS;
    if (!batch_waits(producer))
        consumer_wake(producer->stage.consumer);
}

static void advance(void *context)
{
    struct producer *producer = context;
    if (producer->batch->len > 0 && !batch_waits(producer))
        route_batch(producer);
    bool was_full = fanout_is_full(producer->fanout);
    fanout_advance(producer->fanout);
    if (producer->batch->len > 0) {
        if (was_full && !fanout_is_full(producer->fanout))
            consumer_wake(producer->stage.consumer);
        return;
    }
    start_replays(producer);
    if (!awaits_replay(producer) && !fanout_is_full(producer->fanout))
        fill_batch(producer);
}

static void on_directory_read(void *context)
{
    struct producer *producer = context;
    if (directory_is_reachable(producer->directory))
        consumer_join(producer->stage.consumer);
    router_sweep(producer->router);
    order_router_review(producer->ordered, directory_catalog(producer->directory));
    const GPtrArray *partitions = consumer_partitions(producer->stage.consumer);
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        if (partition->data)
            review_outage(producer, partition);
    }
    advance(producer);
}

static void on_leaving(void *context, struct partition *partition)
{
    struct producer *producer = context;
    for (guint i = producer->batch->len; i-- > 0;) {
        struct record *record = &g_array_index(producer->batch, struct record, i);
        if (record->partition == partition) {
            ticket_abandon(record->ticket);
            record_clear(record);
            g_array_remove_index(producer->batch, i);
        }
    }
    fanout_abandon(producer->fanout, partition);
    end_outage(partition); /* its pin stays, so the next owner routes the stretch again */
    consumer_wake(producer->stage.consumer);
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    struct producer producer = {.settings = settings,
                                .pace = {.call_us = 500, .item_us = 250, .longest_us = 20000}};
    g_autofree char *topic = topic_name(settings, TOPIC_EVENTS);
    struct consumer_options options = {.subscription = topic,
                                       .readable = {advance, &producer},
                                       .leaving = on_leaving,
                                       .context = &producer};
    if (!stage_open(&producer.stage, role, settings, &options, error))
        return false;
    uv_loop_t *loop = producer.stage.loop;
    producer.directory =
        directory_new(loop, role, settings, (struct callback){on_directory_read, &producer});
    producer.router = router_new(directory_catalog(producer.directory));
    producer.fanout = fanout_new(&producer.stage, settings);
    producer.ordered = order_router_new(&producer.stage);
    producer.alarm = alarm_new(loop, options.readable);
    producer.events =
        metric_counter("hookfleet_events_total", "Records read from the events topic.", NULL);
    producer.skipped = metric_counter("hookfleet_unknown_account_events_total",
                                      "Events of unknown accounts that were passed over.", NULL);
    producer.batch = g_array_new(FALSE, FALSE, sizeof(struct record));

    consumer_run(producer.stage.consumer);

    order_router_finish(producer.ordered);
    g_array_unref(producer.batch);
    fanout_free(producer.fanout);
    router_free(producer.router);
    directory_free(producer.directory);
    stage_close(&producer.stage);
    order_router_free(producer.ordered);
    return true;
}

const struct role_type producer_role = {"producer", run};
