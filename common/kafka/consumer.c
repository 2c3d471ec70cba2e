#include "common/kafka/consumer.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/group.h"
#include "common/kafka/probe.h"
#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "common/process/process.h"

#include <inttypes.h>

#define TICK_MS 250
#define STEP_MS 20 /* between looks at a rebalance or a shutdown */
#define CLOSE_MS (5 * SECOND_MS)
#define REWIND_TRIES 3
#define SKIPS_PER_TURN 4096

/* clang-format off */
static const char *const group_tuning[] = {
    "session.timeout.ms", "9000", /* how long a crashed member's partitions go unserved */
    "heartbeat.interval.ms", "1000",
    "max.poll.interval.ms", "120000", /* also the time allowed for settling in a rebalance */
    "queued.max.messages.kbytes", "24576",
    "fetch.max.bytes", "8388608",
    "fetch.error.backoff.ms", "100",
    NULL,
};
/* clang-format on */

struct consumer {
    uv_loop_t *loop;
    struct role *role;
    struct consumer_options options;
    rd_kafka_t *client;
    rd_kafka_queue_t *events;
    rd_kafka_queue_t *records;
    struct rejoin *rejoin;
    struct group *group;
    struct probe *probe;
    struct bell *readable;
    struct alarm *step;
    struct metric *lost;
    bool joined;
    bool was_assigned;
    int64_t close_by; /* 0 until closing */
};

static void advance(void *context)
{
    struct consumer *consumer = context;
    if (process_stopping())
        group_leave(consumer->group);
    bool busy = group_advance(consumer->group);
    if (busy || process_stopping())
        alarm_within(consumer->step, STEP_MS);
    if (busy || !process_stopping())
        return;

    if (!consumer->close_by) {
        consumer->close_by = clock_steady() + CLOSE_MS;
        rd_kafka_error_destroy(rd_kafka_consumer_close_queue(consumer->client, consumer->events));
    }
    if (rd_kafka_consumer_closed(consumer->client) || clock_steady() >= consumer->close_by)
        uv_stop(consumer->loop);
}

static void on_error(struct consumer *consumer, rd_kafka_event_t *event)
{
    rd_kafka_resp_err_t failure = rd_kafka_event_error(event);
    if (rd_kafka_event_error_is_fatal(event))
        process_abort("Kafka: %s", rd_kafka_event_error_string(event));
    if (failure == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART &&
        group_partitions(consumer->group)->len == 0)
        role_lacks(consumer->role, "its topic", "it does not exist: run `hookfleet migrate`");
    else
        probe_on_error(consumer->probe, event);
}

/* In this order, since a partition can be given up only between two commits. */
static void advance_and_commit(struct consumer *consumer)
{
    advance(consumer);
    group_commit(consumer->group);
}

static void serve_events(void *context)
{
    struct consumer *consumer = context;
    for (;;) {
        g_autoptr(rd_kafka_event_t) event = rd_kafka_queue_poll(consumer->events, 0);
        if (!event)
            return;
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_REBALANCE) {
            role_has(consumer->role, "its topic");
            consumer->was_assigned |=
                rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
            group_on_rebalance(consumer->group, event);
            advance(consumer);
        } else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_OFFSET_COMMIT) {
            /* With a slow broker, waiting for the tick would add to what a crash repeats. */
            if (group_on_commit(consumer->group, event))
                advance_and_commit(consumer);
        } else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR) {
            on_error(consumer, event);
        }
    }
}

static void on_tick(void *context)
{
    struct consumer *consumer = context;
    role_beat(consumer->role);
    serve_events(consumer); /* also tells librdkafka that we are alive */
    probe_tick(consumer->probe);
    advance_and_commit(consumer);
}

static void ring(rd_kafka_t *client G_GNUC_UNUSED, void *bell)
{
    bell_ring(bell);
}

static rd_kafka_conf_t *configure(struct role *role, const struct settings *settings,
                                  const char *const *role_tuning)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)group_tuning);
    if (role_tuning)
        g_strv_builder_addv(builder, (const char **)role_tuning);
    /* From 2.2 on, the pause after the queue fills can be shortened from a second. */
    if (rd_kafka_version() >= 0x020200ff)
        g_strv_builder_add_many(builder, "fetch.queue.backoff.ms", "20", NULL);
    g_auto(GStrv) tuning = g_strv_builder_end(builder);

    rd_kafka_conf_t *conf = kafka_configure(settings, RD_KAFKA_CONSUMER, (const char **)tuning);
    g_autofree char *group = topic_name(settings, role_name(role));
    kafka_set(conf, "group.id", group);
    kafka_set(conf, "partition.assignment.strategy", "cooperative-sticky");
    kafka_set(conf, "enable.partition.eof", "true");
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_ERROR);
    return conf;
}

struct consumer *consumer_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                              const struct consumer_options *options, GError **error)
{
    rd_kafka_conf_t *conf = configure(role, settings, options->tuning);
    g_autofree struct rejoin *rejoin = rejoin_watch(conf);
    rd_kafka_t *client = kafka_open(RD_KAFKA_CONSUMER, conf, error);
    if (!client)
        return NULL;
    rd_kafka_poll_set_consumer(client);

    g_autofree char *labels = g_strdup_printf("role=\"%s\"", role_name(role));
    struct consumer *consumer = g_new(struct consumer, 1);
    *consumer = (struct consumer){
        .loop = loop,
        .role = role,
        .options = *options,
        .client = client,
        .events = rd_kafka_queue_get_consumer(client),
        .records = rd_kafka_queue_new(client),
        .rejoin = g_steal_pointer(&rejoin),
        .probe = probe_new(loop, role, client),
        .readable = bell_new(loop, options->readable),
        .step = alarm_new(loop, (struct callback){advance, consumer}),
        .lost = metric_counter("hookfleet_records_lost_total",
                               "Records that a topic's retention removed before they were read.",
                               labels),
    };
    consumer->options.subscription = g_strdup(options->subscription);
    consumer->group = group_new(client, consumer->events, consumer->records, consumer->rejoin, role,
                                &consumer->options);
    rd_kafka_queue_cb_event_enable(consumer->records, ring, consumer->readable);
    rd_kafka_queue_cb_event_enable(consumer->events, ring,
                                   bell_new(loop, (struct callback){serve_events, consumer}));
    alarm_every(alarm_new(loop, (struct callback){on_tick, consumer}), TICK_MS);
    return consumer;
}

/* Destroying a client that could not close would hang, and up to 2.2 librdkafka aborts on one that
 * is still waiting for its first assignment. The process is about to end anyway. */
static bool can_destroy(const struct consumer *consumer)
{
    return (!consumer->close_by || rd_kafka_consumer_closed(consumer->client)) &&
           (!consumer->joined || consumer->was_assigned);
}

/* Keeps it within reach, or LeakSanitizer, which does not see librdkafka's threads, reports it. */
static void keep_until_exit(struct consumer *consumer)
{
    static GMutex lock;
    static GSList *kept;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    kept = g_slist_prepend(kept, consumer);
}

void consumer_free(struct consumer *consumer)
{
    if (!consumer)
        return;
    probe_free(consumer->probe);
    group_free(consumer->group);
    rd_kafka_queue_cb_event_enable(consumer->records, NULL, NULL);
    rd_kafka_queue_cb_event_enable(consumer->events, NULL, NULL);
    rd_kafka_queue_destroy(consumer->records);
    rd_kafka_queue_destroy(consumer->events);
    if (!can_destroy(consumer)) {
        keep_until_exit(consumer);
        return;
    }
    rd_kafka_destroy(consumer->client);
    g_free(consumer->rejoin);
    g_free((char *)consumer->options.subscription);
    g_free(consumer);
}

void consumer_join(struct consumer *consumer)
{
    if (consumer->joined || process_stopping())
        return;
    consumer->joined = true;
    g_autoptr(rd_kafka_topic_partition_list_t) topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, consumer->options.subscription,
                                      RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t failure = rd_kafka_subscribe(consumer->client, topics);
    if (failure)
        process_abort("cannot subscribe to %s: %s", consumer->options.subscription,
                      rd_kafka_err2str(failure));
}

void consumer_run(struct consumer *consumer)
{
    uv_run(consumer->loop, UV_RUN_DEFAULT);
}

static void seek(struct consumer *consumer, const struct partition *partition, int64_t offset)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, partition->topic, partition->number)->offset = offset;
    /* Records fetched before it are dropped at once, so there is no need to wait; and older
     * librdkafka would take the time allowed for microseconds. */
    rd_kafka_error_t *error = rd_kafka_seek_partitions(consumer->client, list, 0);
    rd_kafka_resp_err_t failure = error ? rd_kafka_error_code(error) : list->elems[0].err;
    if (failure && failure != RD_KAFKA_RESP_ERR__IN_PROGRESS)
        process_abort("cannot go back in %s [%d]: %s", partition->topic, partition->number,
                      rd_kafka_err2str(failure));
}

/* Deals with reading that has arrived somewhere other than where it left off. False if what is
 * there should be passed over. */
static bool follow_jump(struct consumer *consumer, struct partition *partition, int64_t offset)
{
    int64_t expected = partition->ledger.next;
    /* A rebalance just after a seek can undo it. */
    if (partition->rewinds_left > 0 && offset > expected) {
        partition->rewinds_left--;
        seek(consumer, partition, expected);
        return false;
    }
    int64_t low = 0;
    int64_t high = 0;
    rd_kafka_get_watermark_offsets(consumer->client, partition->topic, partition->number, &low,
                                   &high);
    if (offset > expected && expected != OFFSET_NONE && low > expected) {
        int64_t lost = MIN(low, offset) - expected;
        log_error("%s [%d] dropped %" PRId64 " records before they were read", partition->topic,
                  partition->number, lost);
        metric_add(consumer->lost, (double)lost);
    } else if (offset < expected && high < expected) {
        log_warn("%s [%d] is shorter than it was, so it is read again from %" PRId64,
                 partition->topic, partition->number, offset);
        ledger_restart(&partition->ledger, offset);
    }
    return true;
}

/* The partition that a record or an end marker counts for, if any. */
static struct partition *arrive(struct consumer *consumer, const char *topic, int number,
                                int64_t offset)
{
    struct partition *partition = group_find(consumer->group, topic, number);
    if (!partition || partition->leaving ||
        (offset != partition->ledger.next && !follow_jump(consumer, partition, offset)))
        return NULL;
    partition->rewinds_left = 0;
    return partition;
}

static void on_end(struct consumer *consumer, rd_kafka_event_t *event)
{
    rd_kafka_topic_partition_t *end = rd_kafka_event_topic_partition(event);
    if (!end)
        return;
    struct partition *partition = arrive(consumer, end->topic, end->partition, end->offset);
    if (partition) {
        /* Offsets can end with transaction markers, which would look like lag for ever. */
        partition->changed |= end->offset > partition->ledger.next;
        ledger_skip_to(&partition->ledger, end->offset);
        partition->at_end = true;
    }
    rd_kafka_topic_partition_destroy(end);
}

static bool take_record(struct consumer *consumer, rd_kafka_event_t *event, struct record *record)
{
    const rd_kafka_message_t *message = rd_kafka_event_message_next(event);
    struct partition *partition =
        arrive(consumer, rd_kafka_topic_name(message->rkt), message->partition, message->offset);
    if (!partition)
        return false;
    partition->at_end = false;
    partition->changed = true;
    if (!ledger_read(&partition->ledger, message->offset))
        return false;
    int64_t appended_at = rd_kafka_message_timestamp(message, NULL);
    *record = (struct record){
        .ticket = ticket_new(partition, message->offset),
        .partition = partition,
        .offset = message->offset,
        .appended_at = appended_at > 0 ? appended_at : clock_now(),
        .key = span_of(message->key, message->key_len),
        .value = span_of(message->payload, message->len),
        .message = message,
        .storage = event,
    };
    return true;
}

bool consumer_next(struct consumer *consumer, struct record *record)
{
    for (int skipped = 0; skipped < SKIPS_PER_TURN; skipped++) {
        rd_kafka_event_t *event = rd_kafka_queue_poll(consumer->records, 0);
        if (!event)
            return false;
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_FETCH) {
            if (take_record(consumer, event, record))
                return true;
        } else if (rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
            on_end(consumer, event);
        } else if (rd_kafka_event_error(event)) {
            on_error(consumer, event);
        }
        rd_kafka_event_destroy(event);
    }
    consumer_wake(consumer);
    return false;
}

void record_clear(struct record *record)
{
    g_clear_pointer(&record->storage, rd_kafka_event_destroy);
}

void consumer_wake(struct consumer *consumer)
{
    bell_ring(consumer->readable);
}

const GPtrArray *consumer_partitions(const struct consumer *consumer)
{
    return group_partitions(consumer->group);
}

bool consumer_is_connected(const struct consumer *consumer)
{
    return probe_is_connected(consumer->probe);
}

void consumer_pause(struct consumer *consumer, struct partition *partition, bool paused)
{
    group_pause(consumer->group, partition, paused);
}

void consumer_rewind(struct consumer *consumer, struct partition *partition, int64_t offset)
{
    g_assert(partition->tickets == 0);
    ledger_restart(&partition->ledger, offset);
    partition->rewinds_left = REWIND_TRIES;
    seek(consumer, partition, offset);
}
