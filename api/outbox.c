#include "api/outbox.h"

#include "common/base/log.h"
#include "common/db/array.h"
#include "common/kafka/topics.h"
#include "common/process/metrics.h"
#include "common/process/process.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Our own rows wake us, so this only finds those of a replica that died. */
#define POLL_MS 1000
#define BATCH_ROWS 500
#define BATCH_BYTES (16 * 1024 * 1024)

struct outbox {
    struct writer_thread *writer;
    char *topic;
    int wake_fd;
    GAsyncQueue *reports; /* of struct report */
    struct metric *age;
};

struct report {
    GAsyncQueue *queue;
    int64_t row;
    bool acknowledged;
};

struct outbox *outbox_new(struct writer_thread *writer, const struct settings *settings)
{
    struct outbox *outbox = g_new(struct outbox, 1);
    *outbox = (struct outbox){
        .writer = writer,
        .topic = topic_name(settings, TOPIC_DELIVERIES),
        .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .reports = g_async_queue_new_full(g_free),
        .age = metric_gauge("hookfleet_outbox_oldest_age_seconds",
                            "How long the oldest resend or test event has waited for Kafka.", NULL),
    };
    return outbox;
}

void outbox_free(struct outbox *outbox)
{
    close(outbox->wake_fd);
    g_async_queue_unref(outbox->reports);
    g_free(outbox->topic);
    g_free(outbox);
}

void outbox_wake(struct outbox *outbox)
{
    eventfd_write(outbox->wake_fd, 1);
}

void outbox_wait(struct outbox *outbox)
{
    struct pollfd sources[] = {{outbox->wake_fd, POLLIN, 0}, {process_stop_fd(), POLLIN, 0}};
    poll(sources, G_N_ELEMENTS(sources), POLL_MS);
    eventfd_t count = 0;
    eventfd_read(outbox->wake_fd, &count);
}

static void on_report(void *context, const char *problem)
{
    struct report *report = context;
    if (problem)
        log_warn_sparingly("Kafka did not take a delivery: %s", problem);
    report->acknowledged = !problem;
    g_async_queue_push(report->queue, report);
}

static void produce_row(struct outbox *outbox, const PGresult *rows, int row)
{
    struct report *report = g_new(struct report, 1);
    *report = (struct report){outbox->reports, db_get_int(rows, row, 0), false};
    g_autoptr(GBytes) record = db_get_bytes(rows, row, 2);
    struct submission submission = {.topic = outbox->topic,
                                    .key = span_of_text(db_get_text(rows, row, 1)),
                                    .value = span_of_bytes(record),
                                    .done = on_report,
                                    .context = report};
    writer_thread_send(outbox->writer, &submission);
}

/* A process that is stopping leaves its rows to the next, rather than wait for an absent Kafka. */
static void await_reports(struct outbox *outbox, int count, struct db_array *acknowledged)
{
    while (count > 0) {
        g_autofree struct report *report =
            g_async_queue_timeout_pop(outbox->reports, G_TIME_SPAN_SECOND);
        if (!report && process_stopping())
            return;
        count -= report != NULL;
        if (report && report->acknowledged)
            db_array_add_int(acknowledged, report->row);
    }
}

static bool relay_batch(struct outbox *outbox, struct db *db, GError **error)
{
    /* Frees the rows if this process hangs while it holds them. */
    if (!db_script(db, "SET LOCAL idle_in_transaction_session_timeout = '30s'", error))
        return false;
    g_autoptr(PGresult) rows =
        db_query(db, error,
                 "SELECT id, webhook_id, record FROM ("
                 " SELECT *, sum(octet_length(record)) OVER (ORDER BY id) AS bytes FROM ("
                 "  SELECT * FROM hookfleet.outbox ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED"
                 " ) locked) sized WHERE bytes <= $2",
                 db_int(BATCH_ROWS), db_int(BATCH_BYTES));
    if (!rows)
        return false;
    for (int row = 0; row < PQntuples(rows); row++)
        produce_row(outbox, rows, row);

    struct db_array acknowledged;
    db_array_init(&acknowledged, DB_INT8);
    await_reports(outbox, PQntuples(rows), &acknowledged);
    if (acknowledged.count > 0)
        outbox_wake(outbox); /* there may be more */
    bool deleted = db_execute(db, error, "DELETE FROM hookfleet.outbox WHERE id = ANY($1::int8[])",
                              db_array_param(&acknowledged));
    db_array_clear(&acknowledged);
    return deleted;
}

bool outbox_relay(struct outbox *outbox, struct db *db, GError **error)
{
    g_autoptr(PGresult) oldest = db_query(
        db, error,
        "SELECT extract(epoch FROM now() - created_at) FROM hookfleet.outbox ORDER BY id LIMIT 1");
    if (!oldest)
        return false;
    metric_set(outbox->age, PQntuples(oldest) ? db_get_double(oldest, 0, 0) : 0);
    if (PQntuples(oldest) == 0)
        return true;
    if (db_begin(db, error) && relay_batch(outbox, db, error))
        return db_commit(db, error);
    db_rollback(db);
    return false;
}
