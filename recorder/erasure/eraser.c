#include "recorder/erasure/eraser.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/worker.h"

#define STATEMENT_MS (20 * SECOND_MS)
#define LOOK_MS SECOND_MS

/* It rests this many times as long as it worked, and so slows down when the database is busy. */
#define REST_RATIO 4

struct eraser {
    struct db_worker *worker;
    struct alarm *alarm;
    int64_t pause; /* the worker's, during a step */
};

static bool take_step(void *context, struct db *db, GError **error)
{
    struct eraser *eraser = context;
    eraser->pause = LOOK_MS;
    if (!db_execute(db, error, "SELECT hookfleet.fence_erasures()"))
        return false;
    int64_t began = clock_steady();
    g_autoptr(PGresult) worked = db_query(db, error, "SELECT hookfleet.erase_some()");
    if (worked && db_get_bool(worked, 0, 0))
        eraser->pause = (clock_steady() - began) * REST_RATIO;
    return worked != NULL;
}

static void end_step(void *context, const GError *error)
{
    struct eraser *eraser = context;
    if (error)
        log_warn_sparingly("any erasure waits for now: %s", error->message);
    alarm_within(eraser->alarm, eraser->pause);
}

static void begin_step(void *context)
{
    struct eraser *eraser = context;
    db_worker_submit(eraser->worker, (struct db_job){take_step, end_step, eraser});
}

struct eraser *eraser_start(uv_loop_t *loop, const char *database_url)
{
    struct eraser *eraser = g_new(struct eraser, 1);
    *eraser = (struct eraser){.worker = db_worker_new(loop, database_url, STATEMENT_MS),
                              .alarm = alarm_new(loop, (struct callback){begin_step, eraser})};
    alarm_within(eraser->alarm, LOOK_MS);
    return eraser;
}

void eraser_stop(struct eraser *eraser)
{
    db_worker_free(eraser->worker);
    g_free(eraser);
}
