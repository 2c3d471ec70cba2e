#include "common/db/directory.h"

#include "common/db/changes.h"
#include "common/db/worker.h"
#include "common/fields/table.h"

/* A change must reach attempts that start a second later. */
#define POLL_MS 400
#define STATEMENT_MS (5 * SECOND_MS)

struct directory {
    struct role *role;
    struct callback read;
    struct db_worker *worker;
    struct catalog *catalog;

    /* The worker's, during a read. */
    struct changes_cursor cursor;
    struct catalog_update update;

    uint64_t asked;
    uint64_t answering; /* the last question that was asked before the newest read began */
    uint64_t answered;
    int64_t began_at; /* of the newest read */
    int64_t took;     /* the last one that ended */
    bool reachable;
};

static void start_read(void *context);

static bool read_changes(void *context, struct db *db, GError **error)
{
    struct directory *directory = context;
    enum field_reader reader = field_reader_named(role_name(directory->role));
    g_assert(reader);
    return changes_read(db, reader, &directory->cursor, directory->catalog, &directory->update,
                        error);
}

static void finish_read(void *context, const GError *error)
{
    struct directory *directory = context;
    directory->took = clock_steady() - directory->began_at;
    directory->reachable = !error;
    if (error) {
        role_lacks(directory->role, "PostgreSQL", error->message);
    } else {
        role_has(directory->role, "PostgreSQL");
        catalog_apply(directory->catalog, &directory->update);
        directory->answered = directory->answering;
    }
    catalog_update_clear(&directory->update);
    if (directory->reachable && directory->asked > directory->answered)
        start_read(directory);
    callback_run(directory->read);
}

static void start_read(void *context)
{
    struct directory *directory = context;
    if (!db_worker_is_idle(directory->worker))
        return;
    directory->answering = directory->asked;
    directory->began_at = clock_steady();
    catalog_update_init(&directory->update);
    db_worker_submit(directory->worker, (struct db_job){read_changes, finish_read, directory});
}

struct directory *directory_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                                struct callback read)
{
    struct directory *directory = g_new(struct directory, 1);
    *directory = (struct directory){
        .role = role,
        .read = read,
        .worker = db_worker_new(loop, settings->database_url, STATEMENT_MS),
        .catalog = catalog_new(),
    };
    alarm_every(alarm_new(loop, (struct callback){start_read, directory}), POLL_MS);
    start_read(directory);
    return directory;
}

void directory_free(struct directory *directory)
{
    db_worker_free(directory->worker);
    catalog_update_clear(&directory->update);
    catalog_free(directory->catalog);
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

bool directory_answers_within(const struct directory *directory, int64_t time)
{
    return directory->reachable && directory->took < time &&
           (db_worker_is_idle(directory->worker) || clock_steady() - directory->began_at < time);
}

uint64_t directory_ask(struct directory *directory)
{
    directory->asked++;
    if (directory->reachable) /* no question hurries a database that is down */
        start_read(directory);
    return directory->asked;
}

uint64_t directory_answered(const struct directory *directory)
{
    return directory->answered;
}

bool directory_has_answered(const struct directory *directory, uint64_t question)
{
    return directory->answered >= question;
}
