/* A record becomes a task in its webhook's lane (lanes.h). From there it is attempted
 * (transport.h), deferred or skipped, and what follows from that is written to Kafka (sequel.h).
 * When a partition is given up, its attempts in flight finish and its waiting tasks go back on the
 * topic, so that the next owner repeats nothing. */
#include "dispatcher/dispatcher.h"

#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "common/rules/names.h"
#include "dispatcher/sequel.h"
#include "dispatcher/targets.h"
#include "dispatcher/transport.h"

#define MAX_WAITING_BYTES ((size_t)32 * 1024 * 1024)
#define MAX_ACTIVE_BYTES ((size_t)48 * 1024 * 1024)
#define TASK_OVERHEAD 512

/* Small turns keep answers from waiting behind new work. */
#define PER_TURN 64

/* A saturated loop spends at least this part of its time in libcurl, even on a shared core. */
#define SATURATION 0.15

struct dispatcher {
    struct stage stage;
    struct directory *directory;
    struct lanes *lanes;
    struct targets *targets;
    struct transport *transport;
    struct sequel *sequel;
    struct alarm *alarm;
    struct metric *in_flight;
    struct metric *suspect_in_flight;
    struct metric *waiting_bytes;

    int64_t reviewed_at;
    int64_t reviewed_work_us;
    double work_share;
};

struct task {
    struct job job;
    struct ticket *ticket;
    delivery_t *delivery;
    struct endpoint *endpoint; /* once started */
    int64_t started_at;
    bool met_fault;
};

static void task_end(struct task *task)
{
    g_clear_pointer(&task->ticket, ticket_release);
    delivery_free(task->delivery);
    g_clear_pointer(&task->endpoint, endpoint_unref);
    g_free(task);
}

static void start_task(void *context, struct job *job)
{
    struct dispatcher *dispatcher = context;
    struct task *task = (struct task *)job;
    g_autoptr(GError) error = NULL;
    struct endpoint *endpoint = targets_endpoint(dispatcher->targets, target_of(job), &error);
    if (!endpoint) {
        transport_refuse(dispatcher->transport, error->message, task);
        return;
    }
    task->endpoint = endpoint_ref(endpoint);
    task->started_at = clock_now();
    transport_post(dispatcher->transport, endpoint, task->delivery, task);
}

static enum deferral_cause cause_of(const struct task *task)
{
    const struct lane *lane = task->job.lane;
    if (task->met_fault || lane->limits.unsure)
        return DEFERRED_FAULT;
    if (lane->limits.paused)
        return DEFERRED_PAUSED;
    if (lane_is_steady(lane, clock_steady()))
        return DEFERRED_RATE;
    return lane->place.suspect ? DEFERRED_FAILING : DEFERRED_BUSY;
}

static void defer_task(void *context, struct job *job, struct deferral deferral)
{
    struct task *task = (struct task *)job;
    sequel_deferred(((struct dispatcher *)context)->sequel, task->delivery, task->ticket, deferral,
                    cause_of(task));
    task_end(task);
}

static enum lane_outcome outcome_of(const struct response *response)
{
    if (response->timed_out || response->http_status == 429 || response->http_status == 503)
        return LANE_OVERLOADED;
    return response->http_status / 100 == 2 ? LANE_SUCCEEDED : LANE_FAILED;
}

static void on_response(void *context, void *tag, const struct response *response)
{
    struct dispatcher *dispatcher = context;
    struct task *task = tag;
    struct target *target = target_of(&task->job);
    int64_t now = clock_steady();
    if (response->our_fault) {
        log_warn_sparingly("deliveries to webhook %s are put off, with no attempt spent: %s",
                           uuid_format(&target->id).text, response->detail);
        task->met_fault = true;
        lanes_finish(dispatcher->lanes, &task->job, LANE_NOT_TRIED, now);
        return;
    }
    lanes_finish(dispatcher->lanes, &task->job, outcome_of(response), now);
    sequel_attempted(dispatcher->sequel, task->delivery, task->ticket, task->endpoint->webhook,
                     task->started_at, response);
    task_end(task);
    targets_rest(dispatcher->targets, target, now);
}

static void take_record(struct dispatcher *dispatcher, const struct record *record, int64_t now)
{
    g_autoptr(GError) error = NULL;
    delivery_t *delivery = delivery_unpack(record->value, &error);
    if (!delivery) {
        stage_reject(&dispatcher->stage, record, error->message);
        return;
    }
    struct task *task = g_new(struct task, 1);
    *task = (struct task){
        .job = {.weight = record->value.size + TASK_OVERHEAD,
                .has_slot = delivery->has_slot,
                .held_for = delivery->held_since ? MAX(clock_now() - delivery->held_since, 1) : 0},
        .ticket = record->ticket,
        .delivery = delivery,
    };
    struct target *target = targets_for(dispatcher->targets, delivery, now);
    if (target_skip_reason(target) == REASON(NONE)) {
        lanes_offer(dispatcher->lanes, &target->lane, &task->job, now);
    } else {
        sequel_skipped(dispatcher->sequel, delivery, task->ticket, target_skip_reason(target));
        task_end(task);
    }
}

/* True if there may be more to read at once. */
static bool read_records(struct dispatcher *dispatcher, int64_t now)
{
    if (!lanes_want_work(dispatcher->lanes))
        return false;
    for (int reads = 0; reads < PER_TURN; reads++) {
        struct record record;
        if (writer_is_full(dispatcher->stage.writer) ||
            !consumer_next(dispatcher->stage.consumer, &record))
            return false;
        take_record(dispatcher, &record, now);
        record_clear(&record);
        if (lanes_load(dispatcher->lanes)->waiting_bytes >= MAX_WAITING_BYTES)
            break;
    }
    return true;
}

static void review(struct dispatcher *dispatcher, int64_t now)
{
    int64_t work_us = transport_work_us(dispatcher->transport);
    double share = (double)(work_us - dispatcher->reviewed_work_us) /
                   (double)((now - dispatcher->reviewed_at) * 1000);
    dispatcher->work_share = MAX(share, 0.9 * dispatcher->work_share); /* rides out a lull */
    dispatcher->reviewed_at = now;
    dispatcher->reviewed_work_us = work_us;
    lanes_review(dispatcher->lanes, dispatcher->work_share >= SATURATION, now);
}

static void advance(void *context)
{
    struct dispatcher *dispatcher = context;
    int64_t now = clock_steady();
    if (now - dispatcher->reviewed_at >= LANES_REVIEW_MS)
        review(dispatcher, now);
    bool has_more = lanes_start(dispatcher->lanes, PER_TURN, now);
    if (!has_more) {
        has_more = read_records(dispatcher, now);
        has_more |= lanes_start(dispatcher->lanes, PER_TURN, now);
    }
    transport_flush(dispatcher->transport);

    int64_t wake = lanes_next_wake(dispatcher->lanes, now);
    if (has_more)
        consumer_wake(dispatcher->stage.consumer);
    else if (wake >= 0)
        alarm_within(dispatcher->alarm, wake);
    const struct lanes_load *load = lanes_load(dispatcher->lanes);
    metric_set(dispatcher->in_flight, load->active);
    metric_set(dispatcher->suspect_in_flight, load->suspect_active);
    metric_set(dispatcher->waiting_bytes, (double)load->waiting_bytes);
}

static bool is_to_skip(const struct job *job)
{
    return target_skip_reason(target_of(job)) != REASON(NONE);
}

static void skip_task(void *context, struct job *job)
{
    struct task *task = (struct task *)job;
    sequel_skipped(((struct dispatcher *)context)->sequel, task->delivery, task->ticket,
                   target_skip_reason(target_of(job)));
    task_end(task);
}

static void on_directory_read(void *context)
{
    struct dispatcher *dispatcher = context;
    if (directory_is_reachable(dispatcher->directory))
        consumer_join(dispatcher->stage.consumer);
    /* A good read may have come in together with the one that failed. */
    if (targets_refresh(dispatcher->targets, clock_steady()))
        lanes_withdraw(dispatcher->lanes, is_to_skip, skip_task, clock_steady());
    advance(dispatcher);
}

static bool is_leaving(const struct job *job)
{
    return ticket_partition(((const struct task *)job)->ticket)->leaving;
}

static void hand_task_over(void *context, struct job *job)
{
    struct task *task = (struct task *)job;
    if (ticket_partition(task->ticket)->lost)
        ticket_abandon(g_steal_pointer(&task->ticket)); /* the next owner reads the original */
    else
        sequel_handed_over(((struct dispatcher *)context)->sequel, task->delivery, task->ticket);
    task_end(task);
}

static void on_leaving(void *context, struct partition *partition G_GNUC_UNUSED)
{
    struct dispatcher *dispatcher = context;
    lanes_withdraw(dispatcher->lanes, is_leaving, hand_task_over, clock_steady());
    consumer_wake(dispatcher->stage.consumer);
}

static void sweep(void *dispatcher)
{
    targets_sweep(((struct dispatcher *)dispatcher)->targets, clock_steady());
}

static void open_parts(struct dispatcher *dispatcher, struct role *role,
                       const struct settings *settings)
{
    uv_loop_t *loop = dispatcher->stage.loop;
    dispatcher->directory =
        directory_new(loop, role, settings, (struct callback){on_directory_read, dispatcher});
    dispatcher->lanes = lanes_new(&(struct lanes_options){.schedule = settings->retry_delays,
                                                          .max_sockets = settings->max_sockets,
                                                          .max_waiting_bytes = MAX_WAITING_BYTES,
                                                          .max_active_bytes = MAX_ACTIVE_BYTES,
                                                          .start = start_task,
                                                          .defer = defer_task,
                                                          .context = dispatcher});
    dispatcher->targets = targets_new(dispatcher->directory, dispatcher->lanes, settings->vault);
    dispatcher->sequel = sequel_new(&dispatcher->stage, settings);
    dispatcher->alarm = alarm_new(loop, (struct callback){advance, dispatcher});
    alarm_every(alarm_new(loop, (struct callback){sweep, dispatcher}), MINUTE_MS);
    dispatcher->in_flight =
        metric_gauge("hookfleet_requests_in_flight", "Attempts under way.", NULL);
    dispatcher->suspect_in_flight =
        metric_gauge("hookfleet_suspect_requests_in_flight",
                     "Attempts under way to endpoints that are slow, failing or unproven.", NULL);
    dispatcher->waiting_bytes = metric_gauge("hookfleet_lane_waiting_bytes",
                                             "Memory held by deliveries that wait in lanes.", NULL);
    metric_set(metric_gauge("hookfleet_max_sockets", "The MAX_SOCKETS setting.", NULL),
               settings->max_sockets);
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    struct dispatcher dispatcher = {0};
    g_autofree char *topic = topic_name(settings, TOPIC_DELIVERIES);
    struct consumer_options options = {.subscription = topic,
                                       .readable = {advance, &dispatcher},
                                       .leaving = on_leaving,
                                       .context = &dispatcher};
    if (!stage_open(&dispatcher.stage, role, settings, &options, error))
        return false;
    struct transport_options callbacks = {on_response, options.readable, &dispatcher};
    dispatcher.transport = transport_new(dispatcher.stage.loop, settings, &callbacks, error);
    if (dispatcher.transport) {
        open_parts(&dispatcher, role, settings);
        consumer_run(dispatcher.stage.consumer);

        transport_free(dispatcher.transport);
        sequel_free(dispatcher.sequel);
        targets_free(dispatcher.targets);
        lanes_free(dispatcher.lanes);
        directory_free(dispatcher.directory);
    }
    stage_close(&dispatcher.stage);
    return dispatcher.transport != NULL;
}

const struct role_type dispatcher_role = {"dispatcher", run};
