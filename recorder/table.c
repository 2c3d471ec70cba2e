#include "recorder/table.h"

static uint16_t width_of(const struct table *table)
{
    uint16_t width = 0;
    while (width < TABLE_MAX_COLUMNS && table->types[width])
        width++;
    return width;
}

static bool copy_rows(struct db *db, const struct table *table, const void *source, GError **error)
{
    struct db_array columns[TABLE_MAX_COLUMNS] = {0};
    db_columns_init(columns, table->types, width_of(table));
    table->fill(columns, source);
    return db_columns_copy(db, table->copy, columns, error);
}

static bool send_arrays(struct db *db, const struct table *table, const void *source,
                        GError **error)
{
    struct db_array columns[TABLE_MAX_COLUMNS] = {0};
    struct db_param params[TABLE_MAX_COLUMNS];
    size_t width = width_of(table);
    for (size_t i = 0; i < width; i++)
        db_array_init(&columns[i], table->types[i]);
    table->fill(columns, source);
    for (size_t i = 0; i < width; i++)
        params[i] = db_array_param(&columns[i]);
    bool written = columns[0].count == 0 || db_execute_params(db, table->sql, params, width, error);
    for (size_t i = 0; i < width; i++)
        db_array_clear(&columns[i]);
    return written;
}

bool table_write(struct db *db, const struct table *table, const void *source, bool expects_repeats,
                 GError **error)
{
    return table->copy && !expects_repeats ? copy_rows(db, table, source, error)
                                           : send_arrays(db, table, source, error);
}
