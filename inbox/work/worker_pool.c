#include "inbox/work/worker_pool.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/process.h"

#define DB_TIMEOUT_MS (10 * SECOND_MS)
#define RETRY_AFTER_ERROR_MS (30 * SECOND_MS)

struct worker_pool {
    struct worker_pool_plan plan;
    const struct settings *settings;
    const char *role;
    GPtrArray *threads;

    GMutex lock;
    GCond changed;
    int64_t next_step; /* on the steady clock */
    int64_t alarm;     /* the earliest delayed wake, which steps before it do not use up */
};

struct worker_pool *worker_pool_new(const struct worker_pool_plan *plan,
                                    const struct settings *settings)
{
    struct worker_pool *pool = g_new(struct worker_pool, 1);
    *pool = (struct worker_pool){.plan = *plan, .settings = settings, .role = log_role()};
    pool->alarm = INT64_MAX;
    pool->threads = g_ptr_array_new();
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    return pool;
}

void worker_pool_wake(struct worker_pool *pool, int64_t delay)
{
    int64_t due = clock_steady() + delay;
    g_mutex_lock(&pool->lock);
    if (delay)
        pool->alarm = MIN(pool->alarm, due);
    if (due < pool->next_step) {
        pool->next_step = due;
        g_cond_signal(&pool->changed);
    }
    g_mutex_unlock(&pool->lock);
}

/* Whoever finds the step due takes it, and the others sleep on. */
static void wait_for_turn(struct worker_pool *pool)
{
    g_mutex_lock(&pool->lock);
    while (!process_stopping() && clock_steady() < pool->next_step)
        g_cond_wait_until(&pool->changed, &pool->lock, pool->next_step * G_TIME_SPAN_MILLISECOND);
    int64_t now = clock_steady();
    if (pool->alarm <= now)
        pool->alarm = INT64_MAX;
    pool->next_step = MIN(now + pool->plan.interval, pool->alarm);
    if (pool->next_step == pool->alarm)
        g_cond_signal(&pool->changed); /* the others may be asleep until later */
    g_mutex_unlock(&pool->lock);
}

static void *work(void *argument)
{
    struct worker_pool *pool = argument;
    const struct settings *settings = pool->settings;
    log_set_role(pool->role);
    g_autoptr(db_t) db =
        db_new(settings->database_url, pool->plan.longest_statement + DB_TIMEOUT_MS);
    g_autoptr(db_t) side_db = db_new(settings->database_url, DB_TIMEOUT_MS);
    g_autoptr(http_client_t) handler_client =
        http_client_new(&(struct http_client_options){.roots = settings->roots});
    g_autoptr(http_client_t) remote_client = http_client_new(
        &(struct http_client_options){.roots = settings->roots, .proxy = settings->proxy});
    struct worker worker = {pool, db, side_db, handler_client, remote_client};

    for (wait_for_turn(pool); !process_stopping();) {
        g_autoptr(GError) error = NULL;
        bool worked = pool->plan.step(pool->plan.context, &worker, &error);
        if (error) {
            log_warn_sparingly("%s: %s: %s", pool->plan.source, pool->plan.task, error->message);
            worker_pool_wake(pool, RETRY_AFTER_ERROR_MS);
        }
        if (error || !worked)
            wait_for_turn(pool);
    }
    return NULL;
}

void worker_pool_start(struct worker_pool *pool)
{
    for (unsigned i = 0; i < pool->plan.size; i++)
        g_ptr_array_add(pool->threads, g_thread_new("inbox-worker", work, pool));
}

void worker_pool_stop(struct worker_pool *pool)
{
    g_mutex_lock(&pool->lock);
    g_cond_broadcast(&pool->changed);
    g_mutex_unlock(&pool->lock);
    while (pool->threads->len)
        g_thread_join(g_ptr_array_steal_index_fast(pool->threads, 0));
}

void worker_pool_free(struct worker_pool *pool)
{
    g_ptr_array_unref(pool->threads);
    g_cond_clear(&pool->changed);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}
