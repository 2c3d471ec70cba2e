/* A table as people save it. Its header is the first row that has `account`, under whichever
 * delimiter gives one, and what stands above that is a title. */
#include "cli/transfer/sources.h"

#include "cli/transfer/cells.h"
#include "cli/transfer/headings.h"

#include <csv.h>

#define DELIMITERS ",;\t|"
#define MOST_TITLE_ROWS 50

struct table {
    struct plan *plan; /* NULL while only the header is sought */
    char delimiter;
    size_t number; /* of the last whole row, as a spreadsheet counts */
    int last_ending;
    GPtrArray *cells;    /* of the row in hand */
    GPtrArray *headings; /* by column, with NULL for a bad one; NULL before the header */
    GPtrArray *titles;   /* the header's cells */
    size_t known;        /* how many of them name a column */
};

static void add_cell(void *bytes, size_t size, void *context)
{
    struct table *table = context;
    g_autofree char *text = g_strndup(bytes ? bytes : "", size);
    g_ptr_array_add(table->cells, cell_unguard(text));
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

static const char *cell_at(GPtrArray *cells, guint column)
{
    return column < cells->len ? cells->pdata[column] : "";
}

/* How many cells name a column, if `account` is among them. */
static size_t count_headings(GPtrArray *cells)
{
    size_t count = 0;
    bool has_account = false;
    for (guint i = 0; i < cells->len; i++) {
        const struct heading *heading = heading_named(cells->pdata[i]);
        count += heading != NULL;
        has_account |= heading && !heading->field;
    }
    return has_account ? count : 0;
}

static void read_header(struct table *table, struct origin origin)
{
    table->titles = g_ptr_array_new_with_free_func(g_free);
    table->headings = g_ptr_array_new();
    for (guint i = 0; i < table->cells->len; i++) {
        const char *title = table->cells->pdata[i];
        bool is_ignored = heading_is_ignored(title, table->plan->ignored);
        const struct heading *heading = is_ignored ? NULL : heading_named(title);
        g_ptr_array_add(table->titles, g_strdup(title));
        if (!heading && !is_ignored && !is_blank(title))
            plan_add_mistake(table->plan, origin, title, PLAN_UNKNOWN_FIELD);
        if (heading && g_ptr_array_find(table->headings, heading, NULL))
            plan_add_mistake(table->plan, origin, title, "is there twice");
        g_ptr_array_add(table->headings, (void *)heading);
    }
}

static void read_cell(const struct table *table, struct origin origin, guint column,
                      json_object *row)
{
    const char *text = cell_at(table->cells, column);
    const struct heading *heading =
        column < table->headings->len ? table->headings->pdata[column] : NULL;
    if (!heading) {
        g_autofree char *number = g_strdup_printf("%u", column + 1);
        if (!is_blank(text) && is_blank(cell_at(table->titles, column)))
            plan_add_mistake(table->plan, origin, number,
                             "has no heading; a value that holds a delimiter needs quotes");
        return;
    }
    g_autoptr(GError) error = NULL;
    enum field_form form = heading->field ? heading->field->type->form : FORM_TEXT;
    bool is_empty = form == FORM_TEXT ? !*text : is_blank(text);
    json_object *value = is_empty ? NULL : cell_parse(form, text, table->delimiter == ';', &error);
    if (error)
        plan_add_mistake(table->plan, origin, heading->name, "%s", error->message);
    else
        json_object_object_add(row, heading->name, value);
}

static void read_row(const struct table *table, struct origin origin)
{
    size_t filled = 0;
    bool is_header_again = true;
    for (guint i = 0; i < table->cells->len; i++) {
        filled += !is_blank(table->cells->pdata[i]);
        is_header_again &= strcmp(table->cells->pdata[i], cell_at(table->titles, i)) == 0;
    }
    if (filled == 0 || is_header_again)
        return;
    g_autoptr(json_object) row = json_object_new_object();
    for (guint i = 0; i < MAX(table->cells->len, table->headings->len); i++)
        read_cell(table, origin, i, row);
    /* A note under the table must not become an account. */
    if (filled == 1 && table->known > 1 && json_object_object_get_ex(row, "url", NULL))
        plan_add_mistake(table->plan, origin, NULL,
                         "has only one cell: remove it if it is a note, or give a url or an "
                         "accountName");
    else
        plan_add_row(table->plan, origin, row, NULL);
}

static void end_row(int ending, void *context)
{
    struct table *table = context;
    bool is_rest_of_crlf = ending == '\n' && table->last_ending == '\r' && table->cells->len == 0;
    table->last_ending = ending;
    if (is_rest_of_crlf)
        return;
    g_autofree char *name = g_strdup_printf("row %zu", ++table->number);
    struct origin origin = {table->number, name};
    if (!table->plan && table->number <= MOST_TITLE_ROWS)
        table->known = MAX(table->known, count_headings(table->cells));
    else if (table->headings)
        read_row(table, origin);
    else if (table->plan && count_headings(table->cells) == table->known)
        read_header(table, origin);
    g_ptr_array_set_size(table->cells, 0);
}

/* The library would take a tab at the start of a cell for padding. */
static int is_space(unsigned char character)
{
    return character == ' ';
}

/* In a cell that does not start with one, a quote is text, as in 5" or in JSON between tabs. The
 * library allows that only together with quotes that are left open. */
static bool feed(struct csv_parser *parser, struct span text, struct table *table)
{
    unsigned char options = (unsigned char)csv_get_opts(parser);
    for (size_t done = 0;; done++) {
        done += csv_parse(parser, text.data + done, text.size - done, add_cell, end_row, table);
        if (done == text.size || parser->quoted)
            return done == text.size;
        csv_set_opts(parser, options & ~CSV_STRICT);
        csv_parse(parser, text.data + done, 1, add_cell, end_row, table);
        csv_set_opts(parser, options);
    }
}

/* Returns false if a quote is out of place. */
static bool parse(struct table *table, struct span text, unsigned char options)
{
    struct csv_parser parser;
    csv_init(&parser, options | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)table->delimiter);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, (size_t)64 * 1024);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    bool is_sound = feed(&parser, text, table) && csv_fini(&parser, add_cell, end_row, table) == 0;
    csv_free(&parser);
    g_ptr_array_unref(table->cells);
    g_clear_pointer(&table->headings, g_ptr_array_unref);
    g_clear_pointer(&table->titles, g_ptr_array_unref);
    return is_sound;
}

bool csv_source_read(const char *text, struct plan *plan, GError **error)
{
    plan->part = "column";
    struct table table = {.plan = plan};
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        struct table trial = {.delimiter = *delimiter};
        parse(&trial, span_of(text, strnlen(text, (size_t)64 * 1024)), 0);
        if (trial.known > table.known) {
            table.known = trial.known;
            table.delimiter = *delimiter;
        }
    }
    if (!table.known)
        return error_set(error, ERROR_INVALID,
                         "there is no header: one of the first %d rows must name the columns, such "
                         "as account,uid,url",
                         MOST_TITLE_ROWS);
    /* Left open, a quote would take the rows after it into its cell. */
    return parse(&table, span_of_text(text), CSV_STRICT | CSV_STRICT_FINI) ||
           error_set(error, ERROR_INVALID,
                     "row %zu: a quote is out of place: put a cell that holds \" in quotes, and "
                     "write each of its own twice",
                     table.number + 1);
}
