/* One load of results is gathered while the one before is written, off the loop. Waiting a moment
 * lets a delivery's PENDING and DELIVERED results meet, so that its row is written once. A load
 * that fails is written again until it succeeds; meanwhile the next fills up and reading stops. */
#include "recorder/recorder.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/lag_watch.h"
#include "common/kafka/stage.h"
#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "common/process/process.h"
#include "recorder/retention.h"
#include "recorder/store.h"

#define GATHER_MS 200
#define LOAD_BYTES ((size_t)4 * 1024 * 1024)
#define RETRY_MS 500
#define IDLE_MS (2 * SECOND_MS) /* between notes that history is up to date */
#define IN_TRANSIT_MS 500       /* how long a record may take to reach us */

/* clang-format off */
static const char *const tuning[] = {
    "fetch.min.bytes", "262144", /* fewer and larger fetches, since a load waits anyway */
    "fetch.wait.max.ms", "200",
    NULL,
};
/* clang-format on */

struct load {
    struct batch batch;
    GPtrArray *tickets;
    GArray *progress;
};

struct recorder {
    struct role *role;
    struct stage stage;
    struct store *store;
    struct alarm *alarm;
    struct metric *recorded;
    struct metric *write_time;

    struct load *gathering;
    struct load *sealed; /* being written, or waiting to be written again */
    int64_t write_at;
    GThread *writing; /* it alone touches `store`, `sealed` and `failure` */
    struct bell *written;
    GError *failure;
};

static struct load *load_new(void)
{
    struct load *load = g_new(struct load, 1);
    batch_init(&load->batch);
    load->tickets = g_ptr_array_new();
    load->progress = g_array_new(FALSE, FALSE, sizeof(struct progress));
    return load;
}

static void load_free(struct load *load)
{
    batch_clear(&load->batch);
    g_ptr_array_unref(load->tickets);
    g_array_unref(load->progress);
    g_free(load);
}

/* The results stay in the load: writing them twice does no harm. */
static void load_abandon_leavers(struct load *load)
{
    for (guint i = load->tickets->len; i-- > 0;) {
        if (ticket_partition(load->tickets->pdata[i])->leaving)
            ticket_abandon(g_ptr_array_steal_index_fast(load->tickets, i));
    }
}

static void *write_sealed(void *context)
{
    struct recorder *recorder = context;
    log_set_role(role_name(recorder->role));
    struct load *load = recorder->sealed;
    int64_t started_at = clock_steady();
    if (store_write(recorder->store, &load->batch, load->progress, &recorder->failure) &&
        load->batch.records->len > 0) {
        metric_observe(recorder->write_time, (double)(clock_steady() - started_at) / SECOND_MS);
        metric_add(recorder->recorded, load->batch.results->len);
    }
    bell_ring(recorder->written);
    return NULL;
}

static int progress_compare(const void *left, const void *right)
{
    return ((const struct progress *)left)->partition - ((const struct progress *)right)->partition;
}

/* A partition's `data` is the append time of the last record read from it. */
static void seal(struct recorder *recorder)
{
    struct consumer *consumer = recorder->stage.consumer;
    const GPtrArray *partitions = consumer_partitions(consumer);
    bool is_read_out = recorder->gathering->batch.bytes < LOAD_BYTES;
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        struct progress progress = {partition->number, 0};
        if (partition->data)
            progress.as_of = *(const int64_t *)partition->data;
        if (is_read_out && partition->at_end && consumer_is_connected(consumer))
            progress.as_of = MAX(progress.as_of, clock_now() - IN_TRANSIT_MS);
        if (progress.as_of > 0 && !partition->leaving)
            g_array_append_val(recorder->gathering->progress, progress);
    }
    g_array_sort(recorder->gathering->progress, progress_compare);
    recorder->sealed = recorder->gathering;
    recorder->gathering = load_new();
    recorder->write_at = clock_steady() + IDLE_MS;
}

static void take_record(struct recorder *recorder, const struct record *record)
{
    g_autoptr(GError) error = NULL;
    if (!batch_add(&recorder->gathering->batch, record->value, &error)) {
        stage_reject(&recorder->stage, record, error->message);
        return;
    }
    g_ptr_array_add(recorder->gathering->tickets, record->ticket);
    if (!record->partition->data)
        record->partition->data = g_new(int64_t, 1);
    *(int64_t *)record->partition->data = record->appended_at;
    if (!recorder->sealed || recorder->writing)
        recorder->write_at = MIN(recorder->write_at, clock_steady() + GATHER_MS);
}

static void advance(void *context)
{
    struct recorder *recorder = context;
    struct record record;
    while (recorder->gathering->batch.bytes < LOAD_BYTES &&
           !writer_is_full(recorder->stage.writer) &&
           consumer_next(recorder->stage.consumer, &record)) {
        take_record(recorder, &record);
        record_clear(&record);
    }
    if (recorder->writing || (process_stopping() && !recorder->gathering->tickets->len &&
                              !(recorder->sealed && recorder->sealed->tickets->len)))
        return;

    int64_t wait = recorder->write_at - clock_steady();
    if (wait > 0 && (recorder->sealed || recorder->gathering->batch.bytes < LOAD_BYTES)) {
        alarm_within(recorder->alarm, wait);
        return;
    }
    if (!recorder->sealed)
        seal(recorder);
    recorder->writing = g_thread_new("store", write_sealed, recorder);
    consumer_wake(recorder->stage.consumer);
}

static void finish_writing(struct recorder *recorder)
{
    g_thread_join(g_steal_pointer(&recorder->writing));
    g_autoptr(GError) failure = g_steal_pointer(&recorder->failure);
    if (failure) {
        role_lacks(recorder->role, "PostgreSQL", failure->message);
        recorder->write_at = clock_steady() + RETRY_MS;
        load_abandon_leavers(recorder->sealed);
        return;
    }
    role_has(recorder->role, "PostgreSQL");
    consumer_join(recorder->stage.consumer);
    for (guint i = 0; i < recorder->sealed->tickets->len; i++)
        ticket_release(recorder->sealed->tickets->pdata[i]);
    g_clear_pointer(&recorder->sealed, load_free);
    if (recorder->gathering->tickets->len > 0)
        recorder->write_at = MIN(recorder->write_at, clock_steady() + GATHER_MS);
}

static void on_written(void *recorder)
{
    finish_writing(recorder);
    advance(recorder);
}

static void on_leaving(void *context, struct partition *partition)
{
    struct recorder *recorder = context;
    g_clear_pointer(&partition->data, g_free);
    load_abandon_leavers(recorder->gathering);
    if (recorder->sealed && !recorder->writing)
        load_abandon_leavers(recorder->sealed);
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    struct recorder recorder = {.role = role};
    g_autofree char *topic = topic_name(settings, TOPIC_RESULTS);
    struct consumer_options options = {.subscription = topic,
                                       .tuning = tuning,
                                       .readable = {advance, &recorder},
                                       .leaving = on_leaving,
                                       .context = &recorder};
    if (!stage_open(&recorder.stage, role, settings, &options, error))
        return false;
    recorder.store = store_new(settings->database_url);
    recorder.alarm = alarm_new(recorder.stage.loop, options.readable);
    recorder.written = bell_new(recorder.stage.loop, (struct callback){on_written, &recorder});
    recorder.recorded =
        metric_counter("hookfleet_results_recorded_total", "Results written to history.", NULL);
    recorder.write_time = metric_histogram("hookfleet_history_write_duration_seconds",
                                           "Time taken to write a batch of history.", NULL);
    recorder.gathering = load_new();
    Retention *retention = retention_start(settings);
    struct lag_watch *lag_watch = lag_watch_start(settings);

    advance(&recorder); /* an empty load finds out whether PostgreSQL is there */
    consumer_run(recorder.stage.consumer);

    if (recorder.writing)
        finish_writing(&recorder);
    retention_stop(retention);
    g_clear_pointer(&recorder.sealed, load_free);
    load_free(recorder.gathering);
    store_free(recorder.store);
    stage_close(&recorder.stage);
    lag_watch_finish(lag_watch);
    return true;
}

const struct role_type recorder_role = {"recorder", run};
