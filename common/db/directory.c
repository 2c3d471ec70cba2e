#include "common/db/directory.h"

#include "common/base/log.h"
#include "common/db/changes.h"

/* A change must reach attempts that start a second later. */
#define POLL_MS 400
#define STATEMENT_MS (5 * SECOND_MS)

struct reading {
    uint64_t question; /* the last one asked before it began */
    bool succeeded;
    struct catalog_update update;
};

struct directory {
    struct role *role;
    const char *url;
    struct callback read;
    struct bell *bell;
    GThread *thread;
    GAsyncQueue *readings;

    GMutex lock; /* over the next two */
    uint64_t asked;
    bool closing;
    GCond stirred;

    struct catalog *catalog;
    uint64_t answered;
    bool reachable;
};

static void reading_free(void *context)
{
    struct reading *reading = context;
    g_ptr_array_unref(reading->update.accounts);
    g_ptr_array_unref(reading->update.webhooks);
    g_free(reading);
}

/* Waits for a question later than `seen`, or for the time to poll. False when closing. */
static bool await_turn(struct directory *directory, uint64_t seen, uint64_t *question)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&directory->lock);
    gint64 poll_at = g_get_monotonic_time() + POLL_MS * G_TIME_SPAN_MILLISECOND;
    while (!directory->closing && directory->asked <= seen &&
           g_cond_wait_until(&directory->stirred, &directory->lock, poll_at))
        continue;
    *question = directory->asked;
    return !directory->closing;
}

static void *follow(void *context)
{
    struct directory *directory = context;
    log_set_role(role_name(directory->role));
    g_autoptr(db_t) db = db_new(directory->url, STATEMENT_MS);
    struct changes_cursor cursor = {0};
    uint64_t question = 0;
    for (uint64_t seen = 0; await_turn(directory, seen, &question);) {
        struct reading *reading = g_new0(struct reading, 1);
        reading->question = question;
        reading->update.accounts = g_ptr_array_new_with_free_func(g_free);
        reading->update.webhooks = g_ptr_array_new_with_free_func((GDestroyNotify)webhook_unref);
        g_autoptr(GError) error = NULL;
        reading->succeeded = changes_read(db, &cursor, &reading->update, &error);
        if (error)
            role_lacks(directory->role, "PostgreSQL", error->message);
        else
            role_has(directory->role, "PostgreSQL");
        seen = error ? UINT64_MAX : question; /* no question hurries a database that is down */
        g_async_queue_push(directory->readings, reading);
        bell_ring(directory->bell);
    }
    return NULL;
}

static void apply_readings(void *context)
{
    struct directory *directory = context;
    for (struct reading *reading; (reading = g_async_queue_try_pop(directory->readings));) {
        directory->reachable = reading->succeeded;
        if (reading->succeeded) {
            catalog_apply(directory->catalog, &reading->update);
            directory->answered = reading->question;
        }
        reading_free(reading);
    }
    callback_run(directory->read);
}

struct directory *directory_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                                struct callback read)
{
    struct directory *directory = g_new(struct directory, 1);
    *directory = (struct directory){
        .role = role,
        .url = settings->database_url,
        .read = read,
        .bell = bell_new(loop, (struct callback){apply_readings, directory}),
        .readings = g_async_queue_new_full(reading_free),
        .asked = 1,
        .catalog = catalog_new(),
    };
    g_mutex_init(&directory->lock);
    g_cond_init(&directory->stirred);
    directory->thread = g_thread_new("directory", follow, directory);
    return directory;
}

void directory_free(struct directory *directory)
{
    g_mutex_lock(&directory->lock);
    directory->closing = true;
    g_cond_signal(&directory->stirred);
    g_mutex_unlock(&directory->lock);
    g_thread_join(directory->thread);

    g_async_queue_unref(directory->readings);
    catalog_free(directory->catalog);
    g_mutex_clear(&directory->lock);
    g_cond_clear(&directory->stirred);
    g_free(directory);
}

const struct catalog *directory_catalog(const struct directory *directory)
{
    return directory->catalog;
}

bool directory_is_reachable(const struct directory *directory)
{
    return directory->reachable;
}

uint64_t directory_ask(struct directory *directory)
{
    g_mutex_lock(&directory->lock);
    uint64_t question = ++directory->asked;
    g_mutex_unlock(&directory->lock);
    g_cond_signal(&directory->stirred);
    return question;
}

bool directory_has_answered(const struct directory *directory, uint64_t question)
{
    return directory->answered >= question;
}
