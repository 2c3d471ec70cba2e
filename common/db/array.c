#include "common/db/array.h"

#include "common/base/clock.h"

#define COUNT_OFFSET 12
#define POSTGRES_EPOCH_MS INT64_C(946684800000)

void db_array_init(struct db_array *array, enum db_element element)
{
    /* Dimensions, flags, element type, length, lower bound. */
    const uint32_t header[] = {GUINT32_TO_BE(1), 0, GUINT32_TO_BE(element), 0, GUINT32_TO_BE(1)};
    *array = (struct db_array){g_string_new_len((const char *)header, sizeof header),
                               .element = element};
}

void db_array_clear(struct db_array *array)
{
    g_string_free(array->bytes, TRUE);
}

/* An array's element and a row's field have the same form: a length, and then the bytes. */
void db_array_add(struct db_array *array, struct span value)
{
    uint16_t width = GUINT16_TO_BE(array->row_width);
    if (width)
        g_string_append_len(array->bytes, (const char *)&width, sizeof width);
    uint32_t length = GUINT32_TO_BE(value.data ? (uint32_t)value.size : UINT32_MAX);
    size_t start = array->bytes->len;
    g_string_set_size(array->bytes, start + sizeof length + (value.data ? value.size : 0));
    memcpy(array->bytes->str + start, &length, sizeof length);
    if (value.data)
        memcpy(array->bytes->str + start + sizeof length, value.data, value.size);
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

void db_columns_init(struct db_array *columns, const enum db_element *elements, uint16_t count)
{
    static const char header[19] = "PGCOPY\n\377\r\n"; /* no flags, and no extension */
    GString *rows = g_string_new_len(header, sizeof header);
    for (uint16_t i = 0; i < count; i++)
        columns[i] = (struct db_array){rows, elements[i], .row_width = i == 0 ? count : 0};
}

bool db_columns_copy(struct db *db, const char *sql, struct db_array *columns, GError **error)
{
    g_autoptr(GString) rows = g_string_append(columns->bytes, "\377\377");
    return columns->count == 0 || db_copy(db, sql, span_of(rows->str, rows->len), error);
}
