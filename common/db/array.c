#include "common/db/array.h"

#include "common/base/clock.h"

#define COUNT_OFFSET 12
#define POSTGRES_EPOCH_MS INT64_C(946684800000)

static void append_word(GString *bytes, uint32_t word)
{
    word = GUINT32_TO_BE(word);
    g_string_append_len(bytes, (const char *)&word, sizeof word);
}

void db_array_init(struct db_array *array, enum db_element element)
{
    *array = (struct db_array){g_string_new(NULL), 0};
    /* Dimensions, flags, element type, length, lower bound. */
    const uint32_t header[] = {1, 0, element, 0, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_word(array->bytes, header[i]);
}

void db_array_clear(struct db_array *array)
{
    g_string_free(array->bytes, TRUE);
}

void db_array_add(struct db_array *array, struct span value)
{
    append_word(array->bytes, value.data ? (uint32_t)value.size : UINT32_MAX);
    if (value.data)
        g_string_append_len(array->bytes, value.data, (gssize)value.size);
    array->count++;
}

void db_array_add_int(struct db_array *array, int64_t number)
{
    uint64_t word = GUINT64_TO_BE((uint64_t)number);
    db_array_add(array, span_of(&word, sizeof word));
}

void db_array_add_time(struct db_array *array, int64_t instant)
{
    if (instant)
        db_array_add_int(array, (instant - POSTGRES_EPOCH_MS) * 1000);
    else
        db_array_add(array, span_of(NULL, 0));
}

struct db_param db_array_param(struct db_array *array)
{
    uint32_t count = GUINT32_TO_BE(array->count);
    memcpy(array->bytes->str + COUNT_OFFSET, &count, sizeof count);
    return db_binary(span_of(array->bytes->str, array->bytes->len));
}
