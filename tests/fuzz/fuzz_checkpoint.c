/* Whatever is read from a commit's metadata is in order, and survives being written again. */
#include "common/kafka/reading/checkpoint.h"
#include "tests/fuzz/fuzz.h"

static struct checkpoint decode_in_order(int64_t offset, struct span metadata)
{
    struct checkpoint checkpoint = checkpoint_decode(offset, metadata);
    g_assert_cmpint(checkpoint.offset, ==, offset);
    int64_t position = offset;
    for (guint i = 0; i < checkpoint.unfinished->len; i++) {
        struct offset_run run = g_array_index(checkpoint.unfinished, struct offset_run, i);
        g_assert_true(position <= run.first && run.first < run.end);
        position = run.end;
    }
    g_assert_true(position <= checkpoint.mark && checkpoint.mark <= checkpoint.read_to);
    return checkpoint;
}

static void try_metadata(int64_t offset, struct span metadata)
{
    struct checkpoint first = decode_in_order(offset, metadata);
    g_autofree char *text = checkpoint_encode(&first);
    g_assert_cmpuint(strlen(text), <=, CHECKPOINT_MAX_TEXT);
    struct checkpoint second = decode_in_order(offset, span_of_text(text));
    g_assert_true(second.mark == first.mark && second.read_to == first.read_to);
    size_t run_size = sizeof(struct offset_run);
    g_assert_true(span_equal(span_of(first.unfinished->data, first.unfinished->len * run_size),
                             span_of(second.unfinished->data, second.unfinished->len * run_size)));
    checkpoint_clear(&first);
    checkpoint_clear(&second);
}

FUZZ
{
    struct checkpoint raw = decode_in_order(5, bytes);
    checkpoint_clear(&raw);

    /* Encoded here, so that mutations reach the numbers. This much always fits in a commit. */
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, MIN(bytes.size, 1024));
    g_autofree char *metadata = g_strconcat("1:", encoded, NULL);
    try_metadata(5, span_of_text(metadata));
    try_metadata(INT64_MAX - 2, span_of_text(metadata));
}
