/* A task (task.h) comes from the deliveries topic, the backlog (backlog/) or a line (order/), and
 * waits in its webhook's lane (lanes/). From there it is attempted (http/), parked or skipped, and
 * what follows from that is written to Kafka (outcome_writer.h). When a partition is given up, its
 * attempts in flight finish, and its waiting tasks go back to their source. */
#include "dispatcher/dispatcher.h"

#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/rules/names.h"
#include "dispatcher/attempt_span.h"
#include "dispatcher/backlog/backlog_source.h"
#include "dispatcher/dispatch_metrics.h"
#include "dispatcher/http/authorizer.h"
#include "dispatcher/order/order_source.h"
#include "dispatcher/outcome_writer.h"
#include "dispatcher/topic_source.h"

#define MAX_WAITING_BYTES ((size_t)32 * 1024 * 1024)
#define MAX_RECALLED_BYTES ((size_t)12 * 1024 * 1024)
#define MAX_ACTIVE_BYTES ((size_t)48 * 1024 * 1024)

/* Small turns keep answers from waiting behind new work. */
#define PER_TURN 16

/* Others' records wait behind a flood, so reading through it comes before sending it. */
#define FLOOD_PER_TURN 2048

/* A saturated loop spends at least this part of its time in libcurl, even on a shared core. */
#define SATURATION 0.15

struct dispatcher {
    struct stage stage;
    struct topic_source *topic;
    struct backlog_source *backlog;
    struct order_source *ordered;
    struct directory *directory;
    struct lanes *lanes;
    struct destinations *destinations;
    struct transport *transport;
    struct authorizer *authorizer;
    struct outcome_writer *outcomes;
    struct dispatch_metrics *metrics;
    struct backlog_metrics *backlog_metrics;
    struct alarm *alarm;

    bool lines_await_results;
    int64_t reviewed_at;
    int64_t reviewed_work_us;
    double work_share;
};

static void start_task(void *context, struct job *job)
{
    struct dispatcher *dispatcher = context;
    struct task *task = task_of(job);
    g_autoptr(GError) error = NULL;
    struct endpoint *endpoint =
        destinations_endpoint(dispatcher->destinations, task->destination, &error);
    const char *obstacle = !endpoint                     ? error->message
                           : task->source->find_obstacle ? task->source->find_obstacle(task)
                                                         : NULL;
    if (obstacle) {
        transport_refuse(dispatcher->transport, obstacle, task);
        return;
    }
    task->endpoint = endpoint_ref(endpoint);
    task->started_at = clock_now();
    authorizer_post(dispatcher->authorizer, endpoint, task->delivery, task);
}

static void hand_task_over(void *context G_GNUC_UNUSED, struct job *job)
{
    struct task *task = task_of(job);
    task->source->hand_over(task->source, task);
}

static void park_task(void *context, struct job *job, enum wait_cause cause)
{
    struct dispatcher *dispatcher = context;
    struct task *task = task_of(job);
    if (job->is_recalled) {
        hand_task_over(dispatcher, job); /* the backlog still has it */
        return;
    }
    const char *detail = cause == WAIT_FAULT ? lane_fault(task->destination->lane) : NULL;
    outcome_write_parking(dispatcher->outcomes, task, wait_cause_name(cause), detail, clock_now());
    backlog_metrics_note_parking(dispatcher->backlog_metrics, cause);
    task_end(task);
}

static void end_untried(struct dispatcher *dispatcher, struct task *task,
                        Hookfleet__V1__Status status, Hookfleet__V1__Reason reason)
{
    outcome_write_ending(dispatcher->outcomes, task, status, reason);
    dispatch_metrics_note_status(dispatcher->metrics, status);
    task_end(task);
}

static bool is_to_skip(struct job *job)
{
    return destination_skip_reason(task_of(job)->destination) != REASON(NONE);
}

static void skip_task(void *dispatcher, struct job *job)
{
    struct task *task = task_of(job);
    end_untried(dispatcher, task, STATUS(SKIPPED), destination_skip_reason(task->destination));
}

static void end_attempt(struct dispatcher *dispatcher, struct task *task,
                        const struct response *response)
{
    int64_t now = clock_now();
    attempt_span_end(task, response, now);
    dispatch_metrics_note_attempt(dispatcher->metrics, task, response, now);
    dispatch_metrics_note_status(dispatcher->metrics,
                                 outcome_write_attempt(dispatcher->outcomes, task, response, now));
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
    struct destination *destination = task->destination;
    int64_t now = clock_steady();
    if (response->our_fault) {
        log_warn_sparingly(
            "deliveries to webhook %s of account %s are put off, with no attempt spent: %s",
            uuid_format(&destination->id).text, task_account(task), response->detail);
        lane_note_fault(destination->lane, response->detail, now);
        lanes_finish(dispatcher->lanes, &task->job, LANE_NOT_TRIED, now);
        return;
    }
    lanes_finish(dispatcher->lanes, &task->job, outcome_of(response), now);
    /* A line moves on only once its result is durable, so an idle lane's are not kept waiting. */
    dispatcher->lines_await_results |=
        task->source->keep_retry && !lane_has_waiting(destination->lane);
    end_attempt(dispatcher, task, response);
    destinations_rest(dispatcher->destinations, destination);
}

/* Only the backlog's tables can say whether a retry has been made early. */
static bool may_be_claimed(const struct task *task)
{
    const struct webhook *webhook = task->destination->webhook;
    return !task->job.is_recalled && task->delivery->attempts > 0 && webhook &&
           task->delivery->webhook_version < webhook->retried_version;
}

static void take_task(struct dispatcher *dispatcher, struct task *task, int64_t now)
{
    struct uuid webhook = delivery_webhook(task->delivery);
    task->destination =
        destinations_for(dispatcher->destinations, &webhook, task->delivery->webhook_version, now);
    if (may_be_claimed(task)) {
        outcome_write_parking(dispatcher->outcomes, task, NULL, NULL, clock_now());
        task_end(task);
    } else if (is_to_skip(&task->job)) {
        skip_task(dispatcher, &task->job);
    } else {
        lanes_offer(dispatcher->lanes, task->destination->lane, &task->job, now);
    }
}

static void take_recalled(void *dispatcher, struct task *task, bool has_expired)
{
    if (has_expired)
        end_untried(dispatcher, task, STATUS(FAILED), REASON(EXPIRED));
    else
        take_task(dispatcher, task, clock_steady());
}

static void take_head(void *dispatcher, struct task *task)
{
    take_task(dispatcher, task, clock_steady());
}

/* True if there may be more to read at once. */
static bool read_topic(struct dispatcher *dispatcher, int64_t now)
{
    int64_t wall = clock_now();
    for (int reads = 0; reads < (lanes_are_flooded(dispatcher->lanes) ? FLOOD_PER_TURN : PER_TURN);
         reads++) {
        struct task *task = NULL;
        if (writer_is_full(dispatcher->stage.writer) ||
            !topic_source_read(dispatcher->topic, &task, wall))
            return false;
        if (task)
            take_task(dispatcher, task, now);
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
    struct lanes_news news = {
        .accounts = catalog_account_count(directory_catalog(dispatcher->directory)),
        .saturated = dispatcher->work_share >= SATURATION,
        .backlog_is_away = backlog_source_is_away(dispatcher->backlog),
    };
    lanes_review(dispatcher->lanes, news, now);
}

static void advance(void *context)
{
    struct dispatcher *dispatcher = context;
    int64_t now = clock_steady();
    if (now - dispatcher->reviewed_at >= LANES_REVIEW_MS)
        review(dispatcher, now);
    bool has_more = lanes_start(dispatcher->lanes, PER_TURN, now);
    /* Even if more could start: that may be a flood, with others' records behind it. */
    if (lanes_want_work(dispatcher->lanes)) {
        bool is_idle = !has_more;
        has_more |= read_topic(dispatcher, now);
        has_more |= is_idle && lanes_start(dispatcher->lanes, PER_TURN, now);
    }
    transport_flush(dispatcher->transport);
    if (dispatcher->lines_await_results)
        outcome_writer_flush(dispatcher->outcomes);
    dispatcher->lines_await_results = false;

    int64_t wake = lanes_next_wake(dispatcher->lanes, now);
    if (has_more)
        consumer_wake(dispatcher->stage.consumer);
    else if (wake >= 0)
        alarm_within(dispatcher->alarm, wake);
    dispatch_metrics_note_load(dispatcher->metrics, lanes_load(dispatcher->lanes));
}

static void on_directory_read(void *context)
{
    struct dispatcher *dispatcher = context;
    if (directory_is_reachable(dispatcher->directory))
        consumer_join(dispatcher->stage.consumer);
    backlog_source_refresh(dispatcher->backlog);
    /* A good read may have come in together with the one that failed. */
    if (destinations_refresh(dispatcher->destinations, clock_steady()))
        lanes_withdraw(dispatcher->lanes, is_to_skip, skip_task, clock_steady());
    advance(dispatcher);
}

static bool is_leaving(struct job *job)
{
    struct task *task = task_of(job);
    return task->source->is_leaving(task->receipt);
}

static void on_leaving(void *context, struct partition *partition G_GNUC_UNUSED)
{
    struct dispatcher *dispatcher = context;
    lanes_withdraw(dispatcher->lanes, is_leaving, hand_task_over, clock_steady());
    consumer_wake(dispatcher->stage.consumer);
}

static void sweep(void *dispatcher)
{
    destinations_sweep(((struct dispatcher *)dispatcher)->destinations, clock_steady());
}

static void open_parts(struct dispatcher *dispatcher, struct role *role,
                       const struct settings *settings)
{
    uv_loop_t *loop = dispatcher->stage.loop;
    dispatcher->directory =
        directory_new(loop, role, settings, (struct callback){on_directory_read, dispatcher});
    dispatcher->lanes = lanes_new(&(struct lanes_options){.max_sockets = settings->max_sockets,
                                                          .max_waiting_bytes = MAX_WAITING_BYTES,
                                                          .max_recalled_bytes = MAX_RECALLED_BYTES,
                                                          .max_active_bytes = MAX_ACTIVE_BYTES,
                                                          .start = start_task,
                                                          .park = park_task,
                                                          .context = dispatcher});
    dispatcher->destinations =
        destinations_new(dispatcher->directory, dispatcher->lanes, settings->vault);
    dispatcher->topic = topic_source_new(&dispatcher->stage, settings);
    dispatcher->outcomes = outcome_writer_new(&dispatcher->stage, settings);
    dispatcher->metrics = dispatch_metrics_new(settings->max_sockets);
    dispatcher->backlog_metrics = backlog_metrics_new();
    dispatcher->backlog = backlog_source_new(&(struct backlog_source_options){
        .stage = &dispatcher->stage,
        .lanes = dispatcher->lanes,
        .destinations = dispatcher->destinations,
        .metrics = dispatcher->backlog_metrics,
        .take = take_recalled,
        .context = dispatcher,
    });
    dispatcher->ordered = order_source_new(&(struct order_source_options){
        .stage = &dispatcher->stage,
        .lanes = dispatcher->lanes,
        .directory = dispatcher->directory,
        .destinations = dispatcher->destinations,
        .backlog = dispatcher->backlog,
        .metrics = dispatcher->metrics,
        .take = take_head,
        .context = dispatcher,
    });
    dispatcher->alarm = alarm_new(loop, (struct callback){advance, dispatcher});
    alarm_every(alarm_new(loop, (struct callback){sweep, dispatcher}), MINUTE_MS);
}

static void close_parts(struct dispatcher *dispatcher)
{
    order_source_free(dispatcher->ordered);
    backlog_source_free(dispatcher->backlog);
    backlog_metrics_free(dispatcher->backlog_metrics);
    dispatch_metrics_free(dispatcher->metrics);
    outcome_writer_free(dispatcher->outcomes);
    topic_source_free(dispatcher->topic);
    destinations_free(dispatcher->destinations);
    lanes_free(dispatcher->lanes);
    directory_free(dispatcher->directory);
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
        dispatcher.authorizer =
            authorizer_new(dispatcher.stage.loop, dispatcher.transport, &callbacks);
        open_parts(&dispatcher, role, settings);
        consumer_run(dispatcher.stage.consumer);

        transport_free(dispatcher.transport);
        authorizer_free(dispatcher.authorizer);
        close_parts(&dispatcher);
    }
    stage_close(&dispatcher.stage);
    return dispatcher.transport != NULL;
}

const struct role_type dispatcher_role = {"dispatcher", run};
