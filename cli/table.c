#include "cli/table.h"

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

/* json-c escapes the controls below the space, but not DEL or those of Latin-1, such as CSI. */
void print_json(json_object *value)
{
    g_autofree char *text = g_utf8_make_valid(json_text(value), -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            g_string_append_printf(line, "\\u%04x", character);
        else
            g_string_append_unichar(line, character);
    }
    puts(line->str);
}

void print_line(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *printable = text_printable(span_of_text(line));
    puts(printable);
}

void print_block(struct span text)
{
    while (text.size > 0) {
        const char *end = memchr(text.data, '\n', text.size);
        size_t size = end ? (size_t)(end - text.data) : text.size;
        bool ends_in_crlf = end && size > 0 && end[-1] == '\r';
        g_autofree char *line = text_printable(span_of(text.data, size - ends_in_crlf));
        printf("  %s\n", line);
        size += end != NULL;
        text = span_of(text.data + size, text.size - size);
    }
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

void json_set_bytes(json_object *object, const char *key, struct span bytes)
{
    if (!bytes.data || g_utf8_validate_len(bytes.data, bytes.size, NULL)) {
        json_object_object_add(object, key, json_string_of(bytes));
        return;
    }
    g_autofree char *other_key = g_strconcat(key, "Base64", NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, bytes.size);
    json_set_text(object, other_key, encoded);
}
