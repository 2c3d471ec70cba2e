#include "common/loader/loader.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/db/worker.h"
#include "common/process/process.h"

#include <inttypes.h>

#define WRITE_MS MINUTE_MS
#define TAKE_MS (3 * SECOND_MS)
#define RETRY_MS 500
#define IDLE_MS (2 * SECOND_MS)

struct loader {
    struct loader_plan plan;
    struct position_key key;
    struct stage *stage;
    struct consumer *consumer;
    struct db_worker *worker;
    struct alarm *alarm;

    struct load *gathering;
    int64_t began_at; /* with its first record */
    int64_t seal_at;
    struct load *sealed; /* being written, or waiting to be written again */
    int64_t retry_at;
    unsigned unburied; /* of its refused pieces */

    /* The worker's, during a write. */
    bool has_schema;
    enum load_outcome outcome;
    int64_t took;

    struct db *taking; /* for the thread that the consumer asks for positions on */
    GMutex lock;       /* over the next */
    GArray *stored;    /* by partition number: the position that the database should have */
};

static void advance(void *context);

static void note_stored(struct loader *loader, int partition, struct position position)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&loader->lock);
    g_array_set_size(loader->stored, MAX(loader->stored->len, (guint)partition + 1));
    g_array_index(loader->stored, struct position, partition) = position;
}

static struct position stored_for(struct loader *loader, const struct partition *partition)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&loader->lock);
    return g_array_index(loader->stored, struct position, partition->number);
}

static bool take_position(void *context, const char *topic G_GNUC_UNUSED, int partition,
                          struct position *position, GError **error)
{
    struct loader *loader = context;
    bool commit_counts = loader->plan.heeds_commits && position->offset != OFFSET_NONE &&
                         position->landmark.offset == 0;
    struct position stored = commit_counts ? *position : (struct position){0};
    if (!position_take(loader->taking, loader->key, partition, &stored, error))
        return false;
    note_stored(loader, partition, stored);
    if (!commit_counts || stored.offset <= position->offset)
        *position = stored;
    return true;
}

static bool has_gathered_enough(const struct loader *loader)
{
    return loader->gathering->bytes >= loader->plan.load_bytes;
}

static bool is_busy(const struct loader *loader)
{
    return !db_worker_is_idle(loader->worker) || loader->unburied > 0;
}

static void seal(struct loader *loader)
{
    struct load *load = loader->gathering;
    bool is_read_out = !has_gathered_enough(loader) && consumer_is_connected(loader->consumer);
    const GPtrArray *partitions = consumer_partitions(loader->consumer);
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        if (!partition->leaving)
            load_add_stride(load, (struct stride){.partition = partition,
                                                  .from = stored_for(loader, partition),
                                                  .to = partition_position(partition),
                                                  .is_at_end = is_read_out && partition->at_end});
    }
    load->read_at = clock_steady();
    loader->sealed = load;
    loader->gathering = load_new();
    loader->seal_at = clock_steady() + IDLE_MS;
    consumer_wake(loader->consumer);
}

static bool write_sealed(void *context, struct db *db, GError **error)
{
    struct loader *loader = context;
    int64_t began_at = clock_steady();
    loader->has_schema =
        (loader->has_schema || schema_check(db, &fleet_schema, error)) &&
        load_write(loader->sealed, db, loader->key, &loader->plan.handler, &loader->outcome, error);
    loader->took = clock_steady() - began_at;
    return loader->has_schema;
}

static void finish_sealed(struct loader *loader)
{
    const GArray *strides = loader->sealed->strides;
    for (guint i = 0; i < strides->len; i++) {
        const struct stride *stride = &g_array_index(strides, struct stride, i);
        /* Whatever has taken its place did not start from here. */
        if (!stride->partition->leaving)
            note_stored(loader, stride->partition->number, stride->to);
    }
    if (loader->plan.written)
        loader->plan.written(loader->plan.handler.context, loader->took);
    g_clear_pointer(&loader->sealed, load_finish);
}

static void resume_from_stored(struct loader *loader, const struct stride *stride)
{
    struct partition *partition = stride->partition;
    if (stride->stored.offset < stride->from.offset)
        log_warn("PostgreSQL has gone back, so %s [%d] is read again from %" PRId64
                 " in place of %" PRId64,
                 partition->topic, partition->number, stride->stored.offset, stride->from.offset);
    note_stored(loader, partition->number, stride->stored);
    consumer_resume_at(loader->consumer, partition, stride->stored);
}

static void resume_mistaken(struct loader *loader)
{
    /* Each one leaves, which takes its stride out of the load. */
    GArray *strides = loader->sealed->strides;
    for (guint i = strides->len; i-- > 0;) {
        struct stride stride = g_array_index(strides, struct stride, i);
        if (stride.is_mistaken)
            resume_from_stored(loader, &stride);
    }
}

static void on_buried(void *context)
{
    struct loader *loader = context;
    loader->unburied--;
    consumer_wake(loader->consumer);
}

static void bury_refused(struct loader *loader)
{
    GArray *refused = loader->sealed->refused;
    loader->unburied = refused->len;
    for (guint i = 0; i < refused->len; i++) {
        const struct refusal *refusal = &g_array_index(refused, struct refusal, i);
        stage_bury(loader->stage, &refusal->record, refusal->reason,
                   (struct callback){on_buried, loader});
    }
    g_array_set_size(refused, 0);
}

static void on_written(void *context, const GError *error)
{
    struct loader *loader = context;
    const char *need = loader->plan.need ?: "PostgreSQL";
    if (error) {
        role_lacks(loader->stage->role, need, error->message);
        loader->retry_at = clock_steady() + RETRY_MS;
    } else {
        role_has(loader->stage->role, need);
        consumer_join(loader->consumer);
        if (loader->outcome == LOAD_WRITTEN) {
            finish_sealed(loader);
        } else if (loader->outcome == LOAD_SIFTED) {
            bury_refused(loader);
        } else {
            load_drop_leavers(loader->sealed);
            resume_mistaken(loader);
        }
    }
    advance(loader);
}

static void gather(struct loader *loader)
{
    const struct loader_plan *plan = &loader->plan;
    struct record record;
    while (!has_gathered_enough(loader) && consumer_next(loader->consumer, &record)) {
        if (loader->gathering->records->len == 0) {
            loader->began_at = clock_steady();
            loader->seal_at = MIN(loader->seal_at, loader->began_at + plan->gather_for);
        }
        load_add(loader->gathering, &record);
        if (plan->busy_gather_for && loader->gathering->bytes >= plan->load_bytes / 8)
            loader->seal_at =
                loader->began_at + CLAMP(clock_steady() - loader->began_at + plan->gather_for / 2,
                                         plan->gather_for, plan->busy_gather_for);
    }
    if (has_gathered_enough(loader))
        loader->seal_at = 0;
}

static void advance(void *context)
{
    struct loader *loader = context;
    gather(loader);
    if (is_busy(loader))
        return;
    if (loader->sealed)
        load_drop_leavers(loader->sealed);
    if (process_stopping())
        return;
    int64_t wait = (loader->sealed ? loader->retry_at : loader->seal_at) - clock_steady();
    if (wait > 0) {
        alarm_within(loader->alarm, wait);
        return;
    }
    if (!loader->sealed)
        seal(loader);
    db_worker_submit(loader->worker, (struct db_job){write_sealed, on_written, loader});
}

/* A load that is being written keeps its records until that has succeeded or failed. */
static void on_leaving(void *context, struct partition *partition G_GNUC_UNUSED)
{
    struct loader *loader = context;
    load_drop_leavers(loader->gathering);
    if (loader->sealed && !is_busy(loader))
        load_drop_leavers(loader->sealed);
    consumer_wake(loader->consumer);
}

struct loader *loader_new(const struct loader_plan *plan, const struct settings *settings,
                          struct consumer_options *options)
{
    struct loader *loader = g_new(struct loader, 1);
    *loader = (struct loader){
        .plan = *plan,
        .key = {plan->reader, plan->topic},
        .gathering = load_new(),
        .taking = db_new(settings->database_url, TAKE_MS),
        .stored = g_array_new(FALSE, TRUE, sizeof(struct position)),
    };
    g_mutex_init(&loader->lock);
    options->subscription = plan->topic;
    options->readable = (struct callback){advance, loader};
    options->leaving = on_leaving;
    options->stored_position = take_position;
    options->context = loader;
    return loader;
}

void loader_start(struct loader *loader, struct stage *stage, struct consumer *consumer)
{
    loader->stage = stage;
    loader->consumer = consumer;
    loader->worker = db_worker_new(stage->loop, stage->settings->database_url, WRITE_MS);
    loader->alarm = alarm_new(stage->loop, (struct callback){advance, loader});
    advance(loader); /* an empty load finds out whether PostgreSQL is there */
}

void loader_stop(struct loader *loader)
{
    db_worker_free(loader->worker);
    if (loader->sealed)
        load_drop_leavers(loader->sealed);
    g_clear_pointer(&loader->sealed, load_finish);
}

void loader_free(struct loader *loader)
{
    load_finish(loader->gathering);
    db_free(loader->taking);
    g_array_unref(loader->stored);
    g_mutex_clear(&loader->lock);
    g_free(loader);
}
