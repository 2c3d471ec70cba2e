/* Loads the results topic into history and the parked topic into the backlog
 * (common/loader/loader.h), and looks after what is old. Each topic has a consumer and a group of
 * its own, so that slow history stalls no delivery. */
#include "recorder/recorder.h"

#include "common/base/clock.h"
#include "common/kafka/lag/lag_watch.h"
#include "common/kafka/topics.h"
#include "common/loader/loader.h"
#include "common/process/metrics.h"
#include "recorder/announcements.h"
#include "recorder/backlog/parked_loader.h"
#include "recorder/backlog/sweeper.h"
#include "recorder/erasure/eraser.h"
#include "recorder/erasure/tombstones.h"
#include "recorder/progress.h"
#include "recorder/retention.h"
#include "recorder/store.h"
#include "recorder/trouble/trouble.h"

/* Lets a delivery's PENDING and DELIVERED results meet, so that its row is written once. */
#define GATHER_MS 200
#define BUSY_GATHER_MS 600
#define LOAD_BYTES ((size_t)4 * 1024 * 1024)

/* clang-format off */
static const char *const tuning[] = {
    "fetch.min.bytes", "262144", /* fewer and larger fetches, since a load waits anyway */
    "fetch.wait.max.ms", "200",
    "fetch.max.bytes", "2097152", /* a fetch stays in memory until its last record is written */
    "queued.max.messages.kbytes", "12288",
    NULL,
};
/* clang-format on */

struct recorder {
    const char *topic;
    struct stage stage;
    struct trouble *trouble;
    struct announcements *announcements;
    struct metric *recorded;
    struct metric *write_time;

    /* The worker's, during a write. */
    struct store store;
    guint records;
    guint results;
};

static bool write_history(void *context, struct db *db, const struct cargo *cargo, GError **error)
{
    struct recorder *recorder = context;
    g_auto(batch_t) batch;
    batch_init(&batch);
    for (guint i = 0; i < cargo->record_count; i++) {
        if (!batch_add(&batch, cargo->records[i].value, cargo->records[i].appended_at, error))
            return false;
    }
    if (!tombstones_apply(db, &batch, error))
        return false;
    recorder->records = cargo->record_count;
    recorder->results = batch.results->len;
    return store_write(&recorder->store, db, &batch, error) &&
           trouble_note(recorder->trouble, db, batch.results, error) &&
           progress_write(db, cargo,
                          topic_watch_partitions(recorder->stage.topics, recorder->topic), error);
}

static void on_written(void *context, int64_t took)
{
    const struct recorder *recorder = context;
    announcements_advance(recorder->announcements, recorder->results);
    if (recorder->records == 0)
        return;
    trouble_noted(recorder->trouble);
    metric_observe(recorder->write_time, (double)took / SECOND_MS);
    metric_add(recorder->recorded, recorder->results);
}

static void record(struct recorder *recorder, struct loader *loader, struct parked_loader *parked,
                   const struct settings *settings)
{
    recorder->recorded =
        metric_counter("hookfleet_results_recorded_total", "Results written to history.", NULL);
    recorder->write_time = metric_histogram("hookfleet_history_write_duration_seconds",
                                            "Time taken to write a batch of history.", NULL);
    Retention *retention = retention_start(settings);
    struct lag_watch *lag_watch = lag_watch_start(settings);
    recorder->announcements = announcements_new(recorder->stage.loop, settings->database_url);
    struct sweeper *sweeper = sweeper_start(recorder->stage.loop, settings->database_url);
    struct eraser *eraser = eraser_start(recorder->stage.loop, settings->database_url);
    loader_start(loader, &recorder->stage, recorder->stage.consumer);

    consumer_run(recorder->stage.consumer);

    parked_loader_finish(parked);
    loader_stop(loader);
    announcements_free(recorder->announcements);
    eraser_stop(eraser);
    sweeper_stop(sweeper);
    retention_stop(retention);
    stage_close(&recorder->stage);
    lag_watch_finish(lag_watch);
}

static bool run(struct role *role, const struct settings *settings, GError **error)
{
    g_autofree char *topic = topic_name(settings, TOPIC_RESULTS);
    struct recorder recorder = {.topic = topic, .trouble = trouble_start(settings, error)};
    if (!recorder.trouble)
        return false;
    struct loader_plan plan = {
        .reader = "history",
        .topic = topic,
        .gather_for = GATHER_MS,
        .busy_gather_for = BUSY_GATHER_MS,
        .load_bytes = LOAD_BYTES,
        .handler = {write_history, batch_split, &recorder},
        .heeds_commits = true,
        .written = on_written,
    };
    struct consumer_options options = {.tuning = tuning};
    struct loader *loader = loader_new(&plan, settings, &options);
    bool opened = stage_open(&recorder.stage, role, settings, &options, error);
    struct parked_loader *parked = opened ? parked_loader_start(&recorder.stage, error) : NULL;
    bool started = parked != NULL;
    if (started)
        record(&recorder, loader, parked, settings);
    else if (opened)
        stage_close(&recorder.stage);
    loader_free(loader);
    trouble_stop(recorder.trouble);
    g_clear_pointer(&parked, parked_loader_free);
    return started;
}

const struct role_type recorder_role = {"recorder", run};
