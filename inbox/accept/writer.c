#include "inbox/accept/writer.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "inbox/store.h"

#include <stdatomic.h>

#define BATCH_BYTES ((size_t)8 * 1024 * 1024)

/* For what bodies were inflated and split into, which the server's own limit does not see. */
#define MAX_DECODED ((size_t)128 * 1024 * 1024)

/* Below the ten seconds after which the least patient senders give up. */
#define COMMIT_TIMEOUT_MS (5 * SECOND_MS)

struct writer {
    const char *role;
    atomic_bool open;
    atomic_size_t decoded;
    GAsyncQueue *queue; /* of visits; the writer itself is the order to end */
    GThread *thread;
    struct db *db;
};

static bool store(struct db *db, const GPtrArray *visits, GError **error)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_sized_new(visits->len);
    for (guint i = 0; i < visits->len; i++) {
        struct intake *intake = &((struct visit *)visits->pdata[i])->intake;
        for (size_t n = 0; n < intake->count; n++)
            g_ptr_array_add(arrivals, &intake->arrivals[n]);
    }
    return store_arrivals(db, (const struct arrival *const *)arrivals->pdata, arrivals->len, error);
}

static void note_stored(const GPtrArray *visits)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (guint i = 0; i < visits->len; i++) {
        struct live_source *live = ((const struct visit *)visits->pdata[i])->live;
        if (g_ptr_array_find(sources, live, NULL))
            continue;
        g_ptr_array_add(sources, live);
        unsigned count = 0;
        for (guint later = i; later < visits->len; later++)
            count += ((const struct visit *)visits->pdata[later])->live == live;
        live_source_note_stored(live, count);
    }
}

static void store_and_answer(struct writer *writer, GPtrArray *visits)
{
    g_autoptr(GError) error = NULL;
    int64_t began = clock_steady();
    bool stored = store(writer->db, visits, &error);
    if (stored)
        note_stored(visits);
    else
        log_warn_sparingly("answering 503, since events cannot be stored: %s", error->message);

    /* Those that queued behind a slow failure would only wait as long again. The order to end
     * cannot be among them, since it is given when no request is unanswered. */
    if (!stored && clock_steady() - began > SECOND_MS) {
        for (void *visit; (visit = g_async_queue_try_pop(writer->queue));)
            g_ptr_array_add(visits, visit);
    }
    for (guint i = 0; i < visits->len; i++) {
        struct visit *visit = visits->pdata[i];
        writer->decoded -= intake_size(&visit->intake);
        visit_answer(visit, stored);
    }
}

static void *write_batches(void *argument)
{
    struct writer *writer = argument;
    log_set_role(writer->role);
    for (void *next; (next = g_async_queue_pop(writer->queue)) != writer;) {
        g_autoptr(GPtrArray) visits = g_ptr_array_new();
        size_t bytes = 0;
        do {
            const struct visit *visit = next;
            g_ptr_array_add(visits, next);
            bytes += http_request_body(visit->request).size + intake_size(&visit->intake);
        } while (bytes < BATCH_BYTES && (next = g_async_queue_try_pop(writer->queue)));
        store_and_answer(writer, visits);
    }
    return NULL;
}

struct writer *writer_start(const char *database_url)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->role = log_role();
    writer->queue = g_async_queue_new();
    writer->db = db_new(database_url, COMMIT_TIMEOUT_MS);
    writer->thread = g_thread_new("inbox-writer", write_batches, writer);
    return writer;
}

void writer_open(struct writer *writer)
{
    writer->open = true;
}

void writer_add(struct writer *writer, struct visit *visit)
{
    if (!writer->open) {
        visit_answer(visit, false);
    } else if (writer->decoded > MAX_DECODED) {
        visit_refuse(visit, REFUSAL_BUSY);
    } else {
        writer->decoded += intake_size(&visit->intake);
        g_async_queue_push(writer->queue, visit);
    }
}

void writer_stop(struct writer *writer)
{
    g_async_queue_push(writer->queue, writer);
    g_thread_join(writer->thread);
    g_async_queue_unref(writer->queue);
    db_free(writer->db);
    g_free(writer);
}
