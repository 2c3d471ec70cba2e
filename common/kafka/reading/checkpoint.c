#include "common/kafka/reading/checkpoint.h"

#define VERSION_PREFIX "1:"
#define MAX_VARINT_BYTES 9
#define MAX_BYTES ((CHECKPOINT_MAX_TEXT - 2) / 4 * 3)

/* Room for the three leading numbers, and for the run that is added last. */
#define MAX_RUN_BYTES (MAX_BYTES - 5 * MAX_VARINT_BYTES)

static void put_varint(GByteArray *out, int64_t number)
{
    do {
        uint8_t byte = (uint8_t)((number & 0x7f) | (number > 0x7f ? 0x80 : 0));
        g_byte_array_append(out, &byte, 1);
        number >>= 7;
    } while (number > 0);
}

static bool take_varint(struct span *in, int64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < MIN(in->size, MAX_VARINT_BYTES); i++) {
        *number |= (int64_t)(in->data[i] & 0x7f) << (7 * i);
        if (!(in->data[i] & 0x80)) {
            *in = span_of(in->data + i + 1, in->size - i - 1);
            return true;
        }
    }
    return false;
}

/* Returns the mark that the runs written can vouch for. */
static int64_t put_runs(GByteArray *out, const struct checkpoint *checkpoint)
{
    int64_t position = checkpoint->offset;
    for (guint i = 0; i < checkpoint->unfinished->len; i++) {
        struct offset_run run = g_array_index(checkpoint->unfinished, struct offset_run, i);
        if (out->len > MAX_RUN_BYTES)
            return run.first;
        bool has_length = run.end - run.first > 1;
        put_varint(out, 2 * (run.first - position) + has_length);
        if (has_length)
            put_varint(out, run.end - run.first);
        position = run.end;
    }
    return checkpoint->mark;
}

char *checkpoint_encode(const struct checkpoint *checkpoint)
{
    g_autoptr(GByteArray) runs = g_byte_array_new();
    int64_t mark = put_runs(runs, checkpoint);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_varint(bytes, checkpoint->offset);
    put_varint(bytes, mark - checkpoint->offset);
    put_varint(bytes, checkpoint->read_to - mark);
    g_byte_array_append(bytes, runs->data, runs->len);
    g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
    return g_strconcat(VERSION_PREFIX, text, NULL);
}

static bool take_runs(struct span in, struct checkpoint *checkpoint)
{
    int64_t position = checkpoint->offset;
    while (in.size > 0) {
        int64_t head = 0;
        int64_t length = 1;
        if (!take_varint(&in, &head) || (head % 2 && !take_varint(&in, &length)))
            return false;
        int64_t room = checkpoint->mark - position - head / 2;
        if (length < 1 || length > room)
            return false;
        struct offset_run run = {position + head / 2, position + head / 2 + length};
        g_array_append_val(checkpoint->unfinished, run);
        position = run.end;
    }
    return true;
}

static bool take_checkpoint(struct span in, struct checkpoint *checkpoint)
{
    int64_t offset = 0;
    int64_t to_mark = 0;
    int64_t to_read = 0;
    return take_varint(&in, &offset) && offset == checkpoint->offset &&
           take_varint(&in, &to_mark) && take_varint(&in, &to_read) &&
           !__builtin_add_overflow(offset, to_mark, &checkpoint->mark) &&
           !__builtin_add_overflow(checkpoint->mark, to_read, &checkpoint->read_to) &&
           take_runs(in, checkpoint);
}

struct checkpoint checkpoint_decode(int64_t offset, struct span metadata)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct offset_run));
    const struct checkpoint bare = {offset, offset, offset, runs};
    g_autofree char *text = g_strndup(metadata.data, metadata.size);
    if (!text || !g_str_has_prefix(text, VERSION_PREFIX))
        return bare;

    size_t size = 0;
    g_autofree guchar *bytes = g_base64_decode(text + strlen(VERSION_PREFIX), &size);
    struct checkpoint checkpoint = bare;
    if (take_checkpoint(span_of(bytes, size), &checkpoint))
        return checkpoint;
    g_array_set_size(runs, 0);
    return bare;
}

void checkpoint_cut(struct checkpoint *checkpoint, int64_t offset)
{
    checkpoint->offset = MIN(checkpoint->offset, offset);
    checkpoint->mark = MIN(checkpoint->mark, offset);
    checkpoint->read_to = MIN(checkpoint->read_to, offset);
    GArray *runs = checkpoint->unfinished;
    for (guint i = runs->len; i-- > 0;) {
        struct offset_run *run = &g_array_index(runs, struct offset_run, i);
        run->end = MIN(run->end, offset);
        if (run->first >= run->end)
            g_array_remove_index(runs, i);
    }
}

void checkpoint_clear(struct checkpoint *checkpoint)
{
    g_clear_pointer(&checkpoint->unfinished, g_array_unref);
}
