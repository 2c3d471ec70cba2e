#include "inbox/crew.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/process.h"

#define DB_PATIENCE_MS (10 * SECOND_MS)
#define RETRY_AFTER_ERROR_MS (30 * SECOND_MS)

struct crew {
    struct crew_plan plan;
    const struct settings *settings;
    const char *role;
    GPtrArray *threads;

    GMutex lock;
    GCond changed;
    int64_t next_step; /* on the steady clock */
    int64_t alarm;     /* the earliest delayed wake, which steps before it do not use up */
};

struct crew *crew_new(const struct crew_plan *plan, const struct settings *settings)
{
    struct crew *crew = g_new(struct crew, 1);
    *crew = (struct crew){.plan = *plan, .settings = settings, .role = log_role()};
    crew->alarm = INT64_MAX;
    crew->threads = g_ptr_array_new();
    g_mutex_init(&crew->lock);
    g_cond_init(&crew->changed);
    return crew;
}

void crew_wake(struct crew *crew, int64_t delay)
{
    int64_t due = clock_steady() + delay;
    g_mutex_lock(&crew->lock);
    if (delay)
        crew->alarm = MIN(crew->alarm, due);
    if (due < crew->next_step) {
        crew->next_step = due;
        g_cond_signal(&crew->changed);
    }
    g_mutex_unlock(&crew->lock);
}

/* Whoever finds the step due takes it, and the others sleep on. */
static void wait_for_turn(struct crew *crew)
{
    g_mutex_lock(&crew->lock);
    while (!process_stopping() && clock_steady() < crew->next_step)
        g_cond_wait_until(&crew->changed, &crew->lock, crew->next_step * G_TIME_SPAN_MILLISECOND);
    int64_t now = clock_steady();
    if (crew->alarm <= now)
        crew->alarm = INT64_MAX;
    crew->next_step = MIN(now + crew->plan.interval, crew->alarm);
    if (crew->next_step == crew->alarm)
        g_cond_signal(&crew->changed); /* the others may be asleep until later */
    g_mutex_unlock(&crew->lock);
}

static void *work(void *argument)
{
    struct crew *crew = argument;
    const struct settings *settings = crew->settings;
    log_set_role(crew->role);
    g_autoptr(db_t) db =
        db_new(settings->database_url, crew->plan.longest_statement + DB_PATIENCE_MS);
    g_autoptr(db_t) side_db = db_new(settings->database_url, DB_PATIENCE_MS);
    g_autoptr(http_client_t) inside =
        http_client_new(&(struct http_client_options){.roots = settings->roots});
    g_autoptr(http_client_t) outside = http_client_new(
        &(struct http_client_options){.roots = settings->roots, .proxy = settings->proxy});
    struct worker worker = {crew, db, side_db, inside, outside};

    for (wait_for_turn(crew); !process_stopping();) {
        g_autoptr(GError) error = NULL;
        bool worked = crew->plan.step(crew->plan.context, &worker, &error);
        if (error) {
            log_warn_sparingly("%s: %s: %s", crew->plan.source, crew->plan.task, error->message);
            crew_wake(crew, RETRY_AFTER_ERROR_MS);
        }
        if (error || !worked)
            wait_for_turn(crew);
    }
    return NULL;
}

void crew_start(struct crew *crew)
{
    for (unsigned i = 0; i < crew->plan.size; i++)
        g_ptr_array_add(crew->threads, g_thread_new("inbox-worker", work, crew));
}

void crew_stop(struct crew *crew)
{
    g_mutex_lock(&crew->lock);
    g_cond_broadcast(&crew->changed);
    g_mutex_unlock(&crew->lock);
    while (crew->threads->len)
        g_thread_join(g_ptr_array_steal_index_fast(crew->threads, 0));
}

void crew_free(struct crew *crew)
{
    g_ptr_array_unref(crew->threads);
    g_cond_clear(&crew->changed);
    g_mutex_clear(&crew->lock);
    g_free(crew);
}
