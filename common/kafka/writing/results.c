#include "common/kafka/writing/results.h"

#include "common/kafka/topics.h"

#define LINGER_MS 20

/* This and the largest body together stay under the limit on a record. */
#define BATCH_BYTES (256 * 1024)

struct results {
    struct writer *writer;
    struct writer_topic *topic;
    struct alarm *linger;
    GByteArray *batch;
    GArray *waiters; /* of struct callback */
};

static GArray *waiters_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct callback));
}

static void tell_waiters(void *context)
{
    g_autoptr(GArray) waiters = context;
    for (guint i = 0; i < waiters->len; i++)
        callback_run(g_array_index(waiters, struct callback, i));
}

void results_flush(struct results *results)
{
    if (results->waiters->len == 0)
        return;
    writer_send(results->writer, &(struct outgoing){
                                     .topic = results->topic,
                                     .value = span_of(results->batch->data, results->batch->len),
                                     .written = {tell_waiters, results->waiters},
                                 });
    results->waiters = waiters_new();
    g_byte_array_set_size(results->batch, 0);
}

static void on_linger(void *results)
{
    results_flush(results);
}

struct results *results_new(uv_loop_t *loop, struct writer *writer, const struct settings *settings)
{
    struct results *results = g_new(struct results, 1);
    *results = (struct results){
        .writer = writer,
        .topic = writer_topic(writer, topic_name(settings, TOPIC_RESULTS)),
        .linger = alarm_new(loop, (struct callback){on_linger, results}),
        .batch = g_byte_array_new(),
        .waiters = waiters_new(),
    };
    return results;
}

void results_free(struct results *results)
{
    g_byte_array_unref(results->batch);
    g_array_unref(results->waiters);
    g_free(results);
}

/* Protobuf messages written one after another read as one. */
static void append(struct results *results, const Hookfleet__V1__ResultBatch *piece,
                   struct callback written)
{
    guint start = results->batch->len;
    g_byte_array_set_size(results->batch,
                          start + (guint)hookfleet__v1__result_batch__get_packed_size(piece));
    hookfleet__v1__result_batch__pack(piece, results->batch->data + start);
    g_array_append_val(results->waiters, written);
    if (results->batch->len >= BATCH_BYTES)
        results_flush(results);
    else if (start == 0)
        alarm_within(results->linger, LINGER_MS);
}

void results_add(struct results *results, Hookfleet__V1__Result *result, struct callback written)
{
    Hookfleet__V1__ResultBatch piece = HOOKFLEET__V1__RESULT_BATCH__INIT;
    piece.n_results = 1;
    piece.results = &result;
    append(results, &piece, written);
}

void results_add_body(struct results *results, Hookfleet__V1__Body *body, struct callback written)
{
    Hookfleet__V1__ResultBatch piece = HOOKFLEET__V1__RESULT_BATCH__INIT;
    piece.n_bodies = 1;
    piece.bodies = &body;
    append(results, &piece, written);
}
