#include "inbox/accept/acceptor.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/http/server.h"
#include "common/rules/webhook_id.h"
#include "inbox/store.h"

#include <stdatomic.h>

#define ROUTE "/in/"
#define MAX_HELD ((size_t)256 * 1024 * 1024)
#define BATCH_BYTES ((size_t)8 * 1024 * 1024)

/* Below the ten seconds after which the least patient senders give up. */
#define COMMIT_TIMEOUT_MS (5 * SECOND_MS)

struct acceptor {
    struct live_source *sources;
    size_t source_count;
    GHashTable *by_name;
    struct http_server *server;
    const char *role;
    atomic_bool open;
    GAsyncQueue *queue; /* of `struct unanswered`; the acceptor itself tells the writer to end */
    GThread *writer;
    struct db *db;
};

struct unanswered {
    struct arrival arrival; /* first, so that a list of these is a list of arrivals */
    struct http_request *request;
    struct live_source *live;
    gint64 since; /* microseconds */
};

static void answer(struct unanswered *unanswered, bool stored)
{
    struct live_source *live = unanswered->live;
    metric_observe(live->answer_time,
                   (double)(g_get_monotonic_time() - unanswered->since) / G_TIME_SPAN_SECOND);
    metric_add(stored ? live->accepted : live->unavailable, 1);
    if (stored) {
        http_respond(unanswered->request, 200, "application/json",
                     span_of_text("{\"received\":true}"));
    } else {
        http_add_header(unanswered->request, "Retry-After", "5");
        http_respond_problem(unanswered->request, 503,
                             "the event could not be stored; send it again");
    }
    g_free(unanswered);
}

static void note_stored(const struct acceptor *acceptor, const GPtrArray *batch)
{
    for (struct live_source *live = acceptor->sources;
         live < acceptor->sources + acceptor->source_count; live++) {
        unsigned count = 0;
        for (guint i = 0; i < batch->len; i++)
            count += ((const struct unanswered *)batch->pdata[i])->live == live;
        if (count)
            live_source_note_stored(live, count);
    }
}

static void store_and_answer(struct acceptor *acceptor, GPtrArray *batch)
{
    g_autoptr(GError) error = NULL;
    gint64 began = g_get_monotonic_time();
    bool stored = store_arrivals(acceptor->db, (const struct arrival *const *)batch->pdata,
                                 batch->len, &error);
    if (stored)
        note_stored(acceptor, batch);
    else
        log_warn_sparingly("answering 503, since events cannot be stored: %s", error->message);

    /* Those that queued behind a slow failure would only wait as long again. The order to end
     * cannot be among them, since it is given when no request is unanswered. */
    if (!stored && g_get_monotonic_time() - began > G_TIME_SPAN_SECOND) {
        for (void *unanswered; (unanswered = g_async_queue_try_pop(acceptor->queue));)
            g_ptr_array_add(batch, unanswered);
    }
    for (guint i = 0; i < batch->len; i++)
        answer(batch->pdata[i], stored);
}

static void *write_batches(void *argument)
{
    struct acceptor *acceptor = argument;
    log_set_role(acceptor->role);
    for (void *next; (next = g_async_queue_pop(acceptor->queue)) != acceptor;) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        size_t bytes = 0;
        do {
            g_ptr_array_add(batch, next);
            bytes += ((struct unanswered *)next)->arrival.raw.size;
        } while (bytes < BATCH_BYTES && (next = g_async_queue_try_pop(acceptor->queue)));
        store_and_answer(acceptor, batch);
    }
    return NULL;
}

static const char *header_of(void *request, const char *name)
{
    return name ? http_request_header(request, name) : NULL;
}

static bool is_authentic(struct live_source *live, struct http_request *request)
{
    static const char *const reasons[] = {
        [VERDICT_UNSIGNED] = "a signature header is missing or malformed",
        [VERDICT_WRONG_KEY] = "the signature does not match",
        [VERDICT_STALE] = "the timestamp is more than 5 minutes from now",
    };
    enum verdict verdict = verifier_check(live->source->verifier, clock_now(),
                                          http_request_body(request), header_of, request);
    if (verdict == VERDICT_AUTHENTIC)
        return true;
    metric_add(live->signature_failures[verdict], 1);
    log_warn_sparingly("%s: answering 401: %s", live->source->name, reasons[verdict]);
    http_respond_problem(request, 401, reasons[verdict]);
    return false;
}

static void take(struct acceptor *acceptor, struct live_source *live, struct http_request *request)
{
    gint64 since = g_get_monotonic_time();
    if (!is_authentic(live, request))
        return;
    const struct source *source = live->source;
    struct arrival_labels labels = {header_of(request, source->id_header),
                                    header_of(request, source->type_header)};
    bool is_encoded = labels.id && strcmp(source->id_header, SIGNATURE_ID_HEADER) == 0;
    g_autofree char *id = is_encoded ? webhook_id_decode(labels.id) : g_strdup(labels.id);
    labels.id = id;

    struct unanswered *unanswered = g_new(struct unanswered, 1);
    arrival_read(&unanswered->arrival, source, ORIGIN_WEBHOOK, http_request_body(request), labels);
    unanswered->request = request;
    unanswered->live = live;
    unanswered->since = since;
    if (acceptor->open)
        g_async_queue_push(acceptor->queue, unanswered);
    else
        answer(unanswered, false);
}

static void route(void *context, struct http_request *request)
{
    struct acceptor *acceptor = context;
    const char *path = http_request_path(request);
    if (!g_str_has_prefix(path, ROUTE)) {
        http_respond_problem(request, 404, "webhooks go to POST " ROUTE "{source}");
        return;
    }
    const char *rest = path + strlen(ROUTE);
    g_autofree char *name = g_strndup(rest, strlen(rest) - g_str_has_suffix(rest, "/"));
    struct live_source *live = g_hash_table_lookup(acceptor->by_name, name);
    if (!live) {
        http_respond_problem(request, 404, "there is no source of that name");
    } else if (strcmp(http_request_method(request), "POST") != 0) {
        http_add_header(request, "Allow", "POST");
        http_respond_problem(request, 405, "a source takes only POST");
    } else {
        take(acceptor, live, request);
    }
}

struct acceptor *acceptor_start(const struct inbox_config *config, struct live_source *sources,
                                const struct settings *settings, GError **error)
{
    struct acceptor *acceptor = g_new0(struct acceptor, 1);
    acceptor->sources = sources;
    acceptor->source_count = config->source_count;
    acceptor->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < config->source_count; i++)
        g_hash_table_insert(acceptor->by_name, (char *)sources[i].source->name, &sources[i]);
    acceptor->role = log_role();
    acceptor->queue = g_async_queue_new();
    acceptor->db = db_new(settings->database_url, COMMIT_TIMEOUT_MS);
    acceptor->writer = g_thread_new("inbox-writer", write_batches, acceptor);

    struct http_server_options options = {.listen = settings->listen,
                                          .max_body = config->max_body,
                                          .max_held = MAX_HELD,
                                          .handler = route,
                                          .context = acceptor};
    acceptor->server = http_server_start(&options, error);
    if (acceptor->server)
        return acceptor;
    g_prefix_error(error, "HOOKFLEET_LISTEN (--listen): ");
    acceptor_stop(acceptor);
    return NULL;
}

void acceptor_open(struct acceptor *acceptor)
{
    acceptor->open = true;
}

void acceptor_stop(struct acceptor *acceptor)
{
    g_clear_pointer(&acceptor->server, http_server_stop);
    g_async_queue_push(acceptor->queue, acceptor);
    g_thread_join(acceptor->writer);
    g_async_queue_unref(acceptor->queue);
    g_hash_table_unref(acceptor->by_name);
    db_free(acceptor->db);
    g_free(acceptor);
}
