#include "common/tracing/exporter.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/http/client.h"
#include "common/process/metrics.h"
#include "common/tracing/otlp.h"

#define QUEUE_BYTES ((size_t)4 * 1024 * 1024)
#define BATCH_BYTES ((size_t)512 * 1024)
#define SPAN_OVERHEAD 96

#define GATHER_MS 1000
#define TIMEOUT_MS 5000
#define LONGEST_REST_MS 16000
#define FINISH_MS 2000

struct exporter {
    const struct tracing_config *config;
    struct metric *sent;
    struct metric *dropped;
    GThread *thread;

    GMutex lock;
    GCond changed;
    GQueue spans;
    size_t bytes;
    int64_t finish_by; /* on the steady clock; 0 until it is to finish */
};

enum export_outcome {
    EXPORT_TAKEN,
    EXPORT_REFUSED,
    EXPORT_PUT_OFF,
};

static size_t weight_of(GBytes *span)
{
    return g_bytes_get_size(span) + SPAN_OVERHEAD;
}

/* Call it with the lock. Ends sooner if it is to finish, or the queue reaches `enough` bytes. */
static void wait_for(struct exporter *exporter, int64_t duration, size_t enough)
{
    int64_t end = g_get_monotonic_time() + duration * G_TIME_SPAN_MILLISECOND;
    while (!exporter->finish_by && exporter->bytes < enough &&
           g_cond_wait_until(&exporter->changed, &exporter->lock, end))
        continue;
}

/* False when it has finished. */
static bool take_batch(struct exporter *exporter, GPtrArray *batch)
{
    g_ptr_array_set_size(batch, 0);
    g_mutex_lock(&exporter->lock);
    while (exporter->bytes == 0 && !exporter->finish_by)
        g_cond_wait(&exporter->changed, &exporter->lock);
    wait_for(exporter, GATHER_MS, BATCH_BYTES);
    for (size_t left = exporter->bytes;
         exporter->bytes > 0 && left - exporter->bytes < BATCH_BYTES;) {
        GBytes *span = g_queue_pop_head(&exporter->spans);
        exporter->bytes -= weight_of(span);
        g_ptr_array_add(batch, span);
    }
    g_mutex_unlock(&exporter->lock);
    return batch->len > 0;
}

/* Returns how long a request may take after that; nothing, once the time to finish has passed. */
static int64_t rest(struct exporter *exporter, int64_t duration)
{
    g_mutex_lock(&exporter->lock);
    wait_for(exporter, duration, SIZE_MAX);
    int64_t timeout = exporter->finish_by ? exporter->finish_by - clock_steady() : TIMEOUT_MS;
    g_mutex_unlock(&exporter->lock);
    return timeout;
}

static enum export_outcome post(const struct exporter *exporter, struct http_client *client,
                                GBytes *body, int64_t timeout)
{
    struct http_call call = {.url = exporter->config->url,
                             .headers = (const char *const *)exporter->config->headers->pdata,
                             .body = span_of_bytes(body),
                             .timeout = timeout,
                             .max_body = 4096,
                             .cut_long_body = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(http_reply_t) reply = http_client_call(client, &call, &error);
    if (!reply) {
        log_warn_sparingly("cannot send spans to the collector: %s", error->message);
        return EXPORT_PUT_OFF;
    }
    if (http_reply_is_success(reply))
        return EXPORT_TAKEN;
    log_warn_sparingly("the collector answers %d to spans", reply->status);
    bool may_pass = reply->status == 429 || (reply->status >= 502 && reply->status <= 504);
    return may_pass ? EXPORT_PUT_OFF : EXPORT_REFUSED;
}

static bool send_batch(struct exporter *exporter, struct http_client *client,
                       const GPtrArray *batch)
{
    g_autoptr(GBytes) body = otlp_pack_request(exporter->config->resource, batch);
    for (int64_t pause = 0;; pause = CLAMP(2 * pause, GATHER_MS, LONGEST_REST_MS)) {
        int64_t timeout = rest(exporter, pause);
        enum export_outcome outcome =
            timeout > 0 ? post(exporter, client, body, timeout) : EXPORT_REFUSED;
        bool was_last_try = timeout < TIMEOUT_MS;
        if (outcome != EXPORT_PUT_OFF || was_last_try)
            return outcome == EXPORT_TAKEN;
    }
}

static void *keep_sending(void *context)
{
    struct exporter *exporter = context;
    log_set_role("tracing");
    g_autoptr(http_client_t) client =
        http_client_new(&(struct http_client_options){.roots = exporter->config->roots});
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    while (take_batch(exporter, batch))
        metric_add(send_batch(exporter, client, batch) ? exporter->sent : exporter->dropped,
                   batch->len);
    return NULL;
}

static struct metric *counter(const char *labels)
{
    return metric_counter("hookfleet_spans_total", "Spans, by what became of them.", labels);
}

struct exporter *exporter_start(const struct tracing_config *config)
{
    struct exporter *exporter = g_new(struct exporter, 1);
    *exporter = (struct exporter){.config = config,
                                  .sent = counter("outcome=\"sent\""),
                                  .dropped = counter("outcome=\"dropped\"")};
    g_mutex_init(&exporter->lock);
    g_cond_init(&exporter->changed);
    exporter->thread = g_thread_new("spans", keep_sending, exporter);
    return exporter;
}

void exporter_add(struct exporter *exporter, GBytes *span)
{
    g_mutex_lock(&exporter->lock);
    size_t before = exporter->bytes;
    bool fits = before + weight_of(span) <= QUEUE_BYTES;
    if (fits) {
        exporter->bytes += weight_of(span);
        g_queue_push_tail(&exporter->spans, span);
    }
    if (before == 0 || (before < BATCH_BYTES && exporter->bytes >= BATCH_BYTES))
        g_cond_signal(&exporter->changed);
    g_mutex_unlock(&exporter->lock);
    if (!fits) {
        g_bytes_unref(span);
        metric_add(exporter->dropped, 1);
    }
}

void exporter_finish(struct exporter *exporter)
{
    g_mutex_lock(&exporter->lock);
    exporter->finish_by = clock_steady() + FINISH_MS;
    g_cond_signal(&exporter->changed);
    g_mutex_unlock(&exporter->lock);
    g_thread_join(exporter->thread);
    g_cond_clear(&exporter->changed);
    g_mutex_clear(&exporter->lock);
    g_free(exporter);
}
