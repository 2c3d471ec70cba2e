#include "recorder/trouble/trouble.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/db/schema.h"
#include "common/kafka/topics.h"
#include "recorder/trouble/judge.h"
#include "recorder/trouble/notices.h"
#include "recorder/trouble/streak_store.h"

#include <stdatomic.h>

#define STATEMENT_TIMEOUT_MS (10 * SECOND_MS)
#define KAFKA_TIMEOUT_MS (10 * SECOND_MS)
#define SWEEP_EVERY_MS (10 * MINUTE_MS)

/* Our own news wakes us, so the longest pause only finds what a recorder that died has left. */
#define SHORTEST_PAUSE_MS 50
#define LONGEST_PAUSE_MS (30 * SECOND_MS)
#define RETRY_MS (2 * SECOND_MS)

struct trouble {
    const struct settings *settings;
    const char *role;
    struct db *db;
    struct writer_thread *writer; /* NULL without NOTICE_ACCOUNT */
    char *topic;
    GThread *thread;
    GAsyncQueue *wake;
    atomic_bool stopping;
    bool has_news; /* the writer of history's */
    int64_t next_sweep;
};

static bool watches_all(const struct settings *settings)
{
    return settings->notice_account || settings->disable_after;
}

static bool sweep(struct trouble *trouble, GError **error)
{
    if (clock_steady() < trouble->next_sweep)
        return true;
    if (!schema_check(trouble->db, &fleet_schema, error) ||
        !streaks_sweep(trouble->db, watches_all(trouble->settings), error))
        return false;
    trouble->next_sweep = clock_steady() + SWEEP_EVERY_MS;
    return true;
}

static bool find_pause(struct trouble *trouble, int64_t *pause, GError **error)
{
    g_autoptr(PGresult) next = db_query(
        trouble->db, error,
        "SELECT least($1::int8, (SELECT ceil(extract(epoch FROM min(due_at) - now()) * 1000)::int8"
        "  FROM hookfleet.streaks),"
        " (SELECT min(CASE WHEN sent_at IS NULL THEN 0 ELSE $2::int8 END)"
        "  FROM hookfleet.notices WHERE $3))",
        db_int(LONGEST_PAUSE_MS), db_int(RETRY_MS), db_bool(trouble->writer != NULL));
    if (next)
        *pause = MAX(db_get_int(next, 0, 0), SHORTEST_PAUSE_MS);
    return next != NULL;
}

static gpointer run_passes(gpointer data)
{
    struct trouble *trouble = data;
    log_set_role(trouble->role);
    while (!trouble->stopping) {
        int64_t pause = RETRY_MS;
        g_autoptr(GError) error = NULL;
        if (!sweep(trouble, &error) || !judge_due(trouble->db, trouble->settings, &error) ||
            (trouble->writer &&
             !notices_relay(trouble->db, trouble->writer, trouble->topic, &error)) ||
            !find_pause(trouble, &pause, &error))
            log_warn_sparingly("failing webhooks wait to be judged: %s", error->message);
        g_async_queue_timeout_pop(trouble->wake, pause * G_TIME_SPAN_MILLISECOND);
    }
    return NULL;
}

struct trouble *trouble_start(const struct settings *settings, GError **error)
{
    struct writer_options options = {.settings = settings, .timeout = KAFKA_TIMEOUT_MS};
    struct writer_thread *writer = NULL;
    if (settings->notice_account && !(writer = writer_thread_start(&options, error)))
        return NULL;
    struct trouble *trouble = g_new(struct trouble, 1);
    *trouble = (struct trouble){.settings = settings,
                                .role = log_role(),
                                .db = db_new(settings->database_url, STATEMENT_TIMEOUT_MS),
                                .writer = writer,
                                .topic = topic_name(settings, TOPIC_EVENTS),
                                .wake = g_async_queue_new()};
    trouble->thread = g_thread_new("trouble", run_passes, trouble);
    return trouble;
}

void trouble_stop(struct trouble *trouble)
{
    trouble->stopping = true;
    g_async_queue_push(trouble->wake, trouble);
    g_thread_join(trouble->thread);
    g_clear_pointer(&trouble->writer, writer_thread_stop);
    g_async_queue_unref(trouble->wake);
    db_free(trouble->db);
    g_free(trouble->topic);
    g_free(trouble);
}

bool trouble_note(struct trouble *trouble, struct db *db, const GPtrArray *results, GError **error)
{
    return streaks_write(db, results, watches_all(trouble->settings), &trouble->has_news, error);
}

void trouble_noted(struct trouble *trouble)
{
    if (trouble->has_news && g_async_queue_length(trouble->wake) <= 0)
        g_async_queue_push(trouble->wake, trouble);
}
