#include "common/kafka/reading/consumer.h"

#include "common/base/clock.h"
#include "common/kafka/reading/group.h"
#include "common/kafka/reading/position_watch.h"
#include "common/kafka/reading/probe.h"
#include "common/kafka/reading/reader.h"
#include "common/kafka/topics.h"
#include "common/process/process.h"

#define TICK_MS 250
#define STEP_MS 20 /* between looks at a rebalance or a shutdown */
#define CLOSE_MS (5 * SECOND_MS)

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
    struct member member;
    struct assignment *assignment;
    struct commits *commits;
    struct group *group;
    struct reader *reader;
    struct position_watch *positions;
    struct probe *probe;
    struct bell *readable;
    struct alarm *step;
    bool joined;
    bool was_assigned;
    int64_t close_by; /* 0 until closing */
    bool closed;
};

static void close_client(struct consumer *consumer)
{
    const struct member *member = &consumer->member;
    if (!consumer->close_by) {
        consumer->close_by = clock_steady() + CLOSE_MS;
        rd_kafka_error_destroy(rd_kafka_consumer_close_queue(member->client, member->events));
    }
    consumer->closed =
        rd_kafka_consumer_closed(member->client) || clock_steady() >= consumer->close_by;
    if (consumer->closed)
        uv_stop(member->loop);
}

static void advance(void *context)
{
    struct consumer *consumer = context;
    if (consumer->closed)
        return;
    bool stopping = process_stopping();
    if (stopping)
        group_leave(consumer->group);
    bool busy = group_advance(consumer->group);
    if (busy || stopping)
        alarm_within(consumer->step, STEP_MS);
    if (stopping && !busy)
        close_client(consumer);
}

/* The topic that an error is about; the name lasts. */
static const char *topic_of(const struct member *member, rd_kafka_event_t *event)
{
    rd_kafka_topic_partition_t *place = rd_kafka_event_topic_partition(event);
    const char *topic = place ? g_intern_string(place->topic) : member->options.subscription;
    g_clear_pointer(&place, rd_kafka_topic_partition_destroy);
    return topic;
}

static void on_error(void *context, rd_kafka_event_t *event)
{
    struct consumer *consumer = context;
    const struct member *member = &consumer->member;
    rd_kafka_resp_err_t failure = rd_kafka_event_error(event);
    if (rd_kafka_event_error_is_fatal(event))
        process_abort("Kafka: %s", rd_kafka_event_error_string(event));
    bool is_missing = failure == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    if (is_missing)
        probe_await_topic(consumer->probe, true);
    if (kafka_is_refusal(failure))
        commits_on_refusal(consumer->commits, failure, topic_of(member, event));
    else if (is_missing && member->options.cluster && consumer_partitions(consumer)->len == 0)
        role_does_without(member->role, member_need(member, "its topic"), "it does not exist yet");
    else if (is_missing && consumer_partitions(consumer)->len == 0)
        role_lacks(member->role, member_need(member, "its topic"),
                   "it does not exist: run `hookfleet migrate`");
    else
        probe_on_error(consumer->probe, event);
}

/* In this order, since a partition can be given up only between two commits. */
static void advance_and_commit(struct consumer *consumer)
{
    advance(consumer);
    if (!consumer->closed)
        commits_send(consumer->commits);
}

static void on_rebalance(struct consumer *consumer, rd_kafka_event_t *event)
{
    role_has(consumer->member.role, member_need(&consumer->member, "its topic"));
    commits_forget_refusal(consumer->commits);
    if (rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
        consumer->was_assigned = true;
        probe_await_topic(consumer->probe, false);
    }
    group_on_rebalance(consumer->group, event);
    advance(consumer);
}

static void serve_events(void *context)
{
    struct consumer *consumer = context;
    while (!consumer->closed) {
        g_autoptr(rd_kafka_event_t) event = rd_kafka_queue_poll(consumer->member.events, 0);
        if (!event)
            return;
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_REBALANCE) {
            on_rebalance(consumer, event);
        } else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_OFFSET_COMMIT) {
            /* With a slow broker, waiting for the tick would add to what a crash repeats. */
            if (commits_on_answer(consumer->commits, event))
                advance_and_commit(consumer);
        } else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR) {
            on_error(consumer, event);
        }
    }
}

static void on_tick(void *context)
{
    struct consumer *consumer = context;
    role_beat(consumer->member.role);
    serve_events(consumer); /* also tells librdkafka that we are alive */
    probe_tick(consumer->probe);
    position_watch_tick(consumer->positions);
    advance_and_commit(consumer);
}

static rd_kafka_conf_t *configure(const struct settings *cluster, const char *group,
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

    rd_kafka_conf_t *conf = kafka_configure(cluster, RD_KAFKA_CONSUMER, (const char **)tuning);
    kafka_set(conf, "group.id", group);
    kafka_set(conf, "partition.assignment.strategy", "cooperative-sticky");
    kafka_set(conf, "enable.partition.eof", "true");
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_ERROR);
    return conf;
}

static void open_parts(struct consumer *consumer)
{
    const struct member *member = &consumer->member;
    uv_loop_t *loop = member->loop;
    struct callback step = {advance, consumer};
    consumer->readable = bell_new(loop, member->options.readable);
    consumer->step = alarm_new(loop, step);
    consumer->probe = probe_new(member);
    consumer->assignment = assignment_new(member);
    consumer->commits = commits_new(member, consumer->assignment);
    consumer->group = group_new(member, consumer->assignment, consumer->commits, step);
    consumer->positions = position_watch_new(member, consumer->assignment);
    consumer->reader = reader_new(member, consumer->assignment,
                                  &(struct reader_options){consumer->readable, on_error, consumer});
    kafka_ring_on_events(member->records, consumer->readable);
    kafka_ring_on_events(member->events, bell_new(loop, (struct callback){serve_events, consumer}));
    alarm_every(alarm_new(loop, (struct callback){on_tick, consumer}), TICK_MS);
}

struct consumer *consumer_new(const struct consumer_host *host,
                              const struct consumer_options *options, GError **error)
{
    const struct settings *settings = host->settings;
    g_autofree char *group = topic_name(settings, options->group ?: role_name(host->role));
    rd_kafka_conf_t *conf = configure(options->cluster ?: settings, group, options->tuning);
    g_autofree struct rejoin *rejoin = rejoin_watch(conf);
    rd_kafka_t *client = kafka_open(RD_KAFKA_CONSUMER, conf, error);
    if (!client)
        return NULL;
    rd_kafka_poll_set_consumer(client);

    struct consumer *consumer = g_new0(struct consumer, 1);
    consumer->member = (struct member){
        .loop = host->loop,
        .role = host->role,
        .writer = host->writer,
        .topics = host->topics,
        .reject = host->reject,
        .stage = host->stage,
        .settings = settings,
        .options = *options,
        .group = g_steal_pointer(&group),
        .client = client,
        .events = rd_kafka_queue_get_consumer(client),
        .records = rd_kafka_queue_new(client),
        .rejoin = g_steal_pointer(&rejoin),
    };
    consumer->member.options.subscription = g_intern_string(options->subscription);
    open_parts(consumer);
    return consumer;
}

/* Destroying a client that could not close would hang, as can one whose partition has vanished, and
 * up to 2.2 librdkafka aborts on one that is still waiting for its first assignment. The process is
 * about to end anyway. */
static bool can_destroy(const struct consumer *consumer)
{
    return (!consumer->close_by || rd_kafka_consumer_closed(consumer->member.client)) &&
           (!consumer->joined || consumer->was_assigned) &&
           !assignment_has_doubted(consumer->assignment);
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
    struct member *member = &consumer->member;
    bool destroys = can_destroy(consumer);
    probe_free(consumer->probe);
    position_watch_free(consumer->positions);
    reader_free(consumer->reader);
    group_free(consumer->group);
    commits_free(consumer->commits);
    assignment_free(consumer->assignment);
    rd_kafka_queue_cb_event_enable(member->records, NULL, NULL);
    rd_kafka_queue_cb_event_enable(member->events, NULL, NULL);
    rd_kafka_queue_destroy(member->records);
    rd_kafka_queue_destroy(member->events);
    if (!destroys) {
        keep_until_exit(consumer);
        return;
    }
    rd_kafka_destroy(member->client);
    g_free(member->rejoin);
    g_free(member->group);
    g_free(consumer);
}

void consumer_join(struct consumer *consumer)
{
    if (consumer->joined || process_stopping())
        return;
    consumer->joined = true;
    const char *subscription = consumer->member.options.subscription;
    g_autoptr(rd_kafka_topic_partition_list_t) topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, subscription, RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t failure = rd_kafka_subscribe(consumer->member.client, topics);
    if (failure)
        process_abort("cannot subscribe to %s: %s", subscription, rd_kafka_err2str(failure));
}

void consumer_run(struct consumer *consumer)
{
    while (!consumer->closed)
        uv_run(consumer->member.loop, UV_RUN_DEFAULT);
}

bool consumer_next(struct consumer *consumer, struct record *record)
{
    return reader_next(consumer->reader, record);
}

void consumer_wake(struct consumer *consumer)
{
    bell_ring(consumer->readable);
}

const GPtrArray *consumer_partitions(const struct consumer *consumer)
{
    return assignment_partitions(consumer->assignment);
}

bool consumer_is_connected(const struct consumer *consumer)
{
    return probe_is_connected(consumer->probe);
}

void consumer_pause(struct consumer *consumer, struct partition *partition, bool paused)
{
    partition->paused = paused;
    assignment_apply_pause(consumer->assignment, partition);
}

void consumer_rewind(struct consumer *consumer, struct partition *partition, int64_t offset)
{
    g_assert(partition->tickets == 0);
    ledger_restart(&partition->ledger, offset);
    assignment_seek(consumer->assignment, partition);
}

void consumer_resume_at(struct consumer *consumer, struct partition *partition,
                        struct position position)
{
    if (partition->leaving)
        return;
    struct partition *fresh =
        partition_new(partition->topic, partition->number,
                      checkpoint_decode(position.offset, (struct span){0}), position.landmark);
    fresh->changed = true;
    fresh->doubts = 1;
    assignment_replace(consumer->assignment, partition, fresh);
}
