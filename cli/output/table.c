#include "cli/output/table.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <stdio.h>

#define COLUMN_GAP 2

struct table {
    guint columns;
    bool has_titles;
    GPtrArray *cells;
};

struct table *table_new(const char *const *titles)
{
    struct table *table = g_new0(struct table, 1);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    for (; titles[table->columns]; table->columns++) {
        table->has_titles |= *titles[table->columns] != '\0';
        table_add(table, titles[table->columns]);
    }
    return table;
}

static void table_add_span(struct table *table, struct span text)
{
    g_ptr_array_add(table->cells, text.data ? text_printable(text) : g_strdup("-"));
}

void table_add(struct table *table, const char *text)
{
    table_add_span(table, span_of_text(text));
}

void table_add_number(struct table *table, int64_t number)
{
    g_ptr_array_add(table->cells, g_strdup_printf("%" PRId64, number));
}

static void table_add_json(struct table *table, json_object *value)
{
    if (json_object_is_type(value, json_type_string))
        table_add_span(table,
                       span_of(json_object_get_string(value), json_object_get_string_len(value)));
    else
        table_add(table, value ? json_text(value) : NULL);
}

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

void table_print(struct table *table)
{
    int *widths = g_new0(int, table->columns);
    for (guint i = 0; i < table->cells->len; i++) {
        int width = display_width(table->cells->pdata[i]);
        widths[i % table->columns] = MAX(widths[i % table->columns], width);
    }
    for (guint i = table->has_titles ? 0 : table->columns; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        guint column = i % table->columns;
        if (column + 1 == table->columns)
            puts(cell);
        else
            printf("%s%*s", cell, widths[column] - display_width(cell) + COLUMN_GAP, "");
    }
    g_free(widths);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void print_rows(json_object *rows, const struct column *columns, const char *if_none)
{
    if (!json_object_is_type(rows, json_type_array) || json_object_array_length(rows) == 0) {
        puts(if_none);
        return;
    }
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    for (const struct column *column = columns; column->title; column++)
        g_ptr_array_add(titles, (char *)column->title);
    g_ptr_array_add(titles, NULL);
    struct table *table = table_new((const char *const *)titles->pdata);
    for (size_t row = 0; row < json_object_array_length(rows); row++) {
        json_object *object = json_object_array_get_idx(rows, row);
        for (const struct column *column = columns; column->title; column++)
            table_add_json(table, json_object_object_get(object, column->key));
    }
    table_print(table);
}

void print_members(json_object *object)
{
    struct table *table = table_new((const char *[]){"", "", NULL});
    json_object_object_foreach(object, key, value)
    {
        if (!value)
            continue;
        table_add(table, key);
        table_add_json(table, value);
    }
    table_print(table);
}
