#include "common/kafka/writing/batcher.h"

#define LINGER_MS 20

/* This and the largest body together stay under the limit on a record. */
#define BATCH_BYTES (256 * 1024)

struct batcher {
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

static void batcher_flush(struct batcher *batcher)
{
    if (batcher->waiters->len == 0)
        return;
    writer_send(batcher->writer, &(struct outgoing){
                                     .topic = batcher->topic,
                                     .value = span_of(batcher->batch->data, batcher->batch->len),
                                     .written = {tell_waiters, batcher->waiters},
                                 });
    batcher->waiters = waiters_new();
    g_byte_array_set_size(batcher->batch, 0);
}

void batcher_flush_within(struct batcher *batcher, int64_t delay)
{
    alarm_within(batcher->linger, delay);
}

static void on_linger(void *batcher)
{
    batcher_flush(batcher);
}

struct batcher *batcher_new(uv_loop_t *loop, struct writer *writer, char *topic)
{
    struct batcher *batcher = g_new(struct batcher, 1);
    *batcher = (struct batcher){
        .writer = writer,
        .topic = writer_topic(writer, topic),
        .linger = alarm_new(loop, (struct callback){on_linger, batcher}),
        .batch = g_byte_array_new(),
        .waiters = waiters_new(),
    };
    return batcher;
}

void batcher_free(struct batcher *batcher)
{
    g_byte_array_unref(batcher->batch);
    g_array_unref(batcher->waiters);
    g_free(batcher);
}

void batcher_add(struct batcher *batcher, const ProtobufCMessage *piece, struct callback written)
{
    guint start = batcher->batch->len;
    g_byte_array_set_size(batcher->batch, start + (guint)protobuf_c_message_get_packed_size(piece));
    protobuf_c_message_pack(piece, batcher->batch->data + start);
    g_array_append_val(batcher->waiters, written);
    if (batcher->batch->len >= BATCH_BYTES)
        batcher_flush(batcher);
    else if (start == 0)
        alarm_within(batcher->linger, LINGER_MS);
}
