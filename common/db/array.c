#include "common/db/array.h"

#include "common/base/clock.h"

#define COUNT_OFFSET 12
#define HEADER_BYTES 20
#define POSTGRES_EPOCH_MS INT64_C(946684800000)

static void append_word(GString *bytes, uint32_t word)
{
    word = GUINT32_TO_BE(word);
    g_string_append_len(bytes, (const char *)&word, sizeof word);
}

void db_array_init(struct db_array *array, enum db_element element)
{
    *array = (struct db_array){g_string_new(NULL), element, 0};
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
    size_t size = array->element == DB_INT4 ? sizeof(int32_t) : sizeof word;
    db_array_add(array, span_of((const char *)(&word + 1) - size, size));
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

/* An array's element and a row's field have the same form: a length, and then the bytes. */
static size_t element_size(const char *element)
{
    uint32_t length = 0;
    memcpy(&length, element, sizeof length);
    return sizeof length + (length == UINT32_MAX ? 0 : GUINT32_FROM_BE(length));
}

bool db_array_copy(struct db *db, const char *sql, const struct db_array *columns, size_t count,
                   GError **error)
{
    static const char header[19] = "PGCOPY\n\377\r\n"; /* no flags, and no extension */
    size_t room = sizeof header + (columns[0].count + 1) * sizeof(uint16_t);
    for (size_t i = 0; i < count; i++)
        room += columns[i].bytes->len;
    g_autoptr(GString) rows = g_string_append_len(g_string_sized_new(room), header, sizeof header);
    size_t *taken = g_new0(size_t, count);
    uint16_t fields = GUINT16_TO_BE(count);
    for (uint32_t row = 0; row < columns[0].count; row++) {
        g_string_append_len(rows, (const char *)&fields, sizeof fields);
        for (size_t i = 0; i < count; i++) {
            const char *element = columns[i].bytes->str + HEADER_BYTES + taken[i];
            size_t size = element_size(element);
            g_string_append_len(rows, element, (gssize)size);
            taken[i] += size;
        }
    }
    g_free(taken);
    g_string_append(rows, "\377\377");
    return db_copy(db, sql, span_of(rows->str, rows->len), error);
}
