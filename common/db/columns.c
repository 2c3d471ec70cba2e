#include "common/db/columns.h"

#include "common/fields/table.h"

static bool is_read(const struct field *field, enum field_reader reader)
{
    return field->column && (reader == ALL_COLUMNS || field->read_by & reader);
}

static void add_item(GString *list, const char *pattern, const char *operand)
{
    g_autoptr(GString) item = g_string_new(pattern ? pattern : "@");
    g_string_replace(item, "@", operand, 0);
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item->str);
}

char *columns_list(const struct field_table *table, enum field_reader reader)
{
    GString *list = g_string_new(NULL);
    FOR_EACH_FIELD (field, table) {
        if (is_read(field, reader))
            add_item(list, field->type->select_sql, field->column);
    }
    return g_string_free(list, FALSE);
}

void columns_read(const struct field_table *table, enum field_reader reader, const PGresult *rows,
                  int row, int column, void *object)
{
    FOR_EACH_FIELD (field, table) {
        if (is_read(field, reader))
            field_set(field, object, db_get_text(rows, row, column++));
    }
}

/* The columns of a statement, and their values as parameters. */
typedef struct writing {
    GString *columns;
    GString *values;
    GPtrArray *texts;
} writing_t;

static void writing_clear(struct writing *writing)
{
    g_string_free(writing->columns, TRUE);
    g_string_free(writing->values, TRUE);
    g_ptr_array_unref(writing->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(writing_t, writing_clear)

/* `before` is NULL for a new row. */
static struct writing writing_of(const struct field_table *table, const void *before,
                                 const void *object)
{
    struct writing writing = {g_string_new(NULL), g_string_new(NULL),
                              g_ptr_array_new_with_free_func(g_free)};
    FOR_EACH_FIELD (field, table) {
        if (!field->column || field->traits & FIELD_BY_DATABASE ||
            (before && !field_differs(field, before, object)))
            continue;
        g_ptr_array_add(writing.texts, field_get(field, object));
        g_autofree char *parameter = g_strdup_printf("$%u", writing.texts->len);
        add_item(writing.columns, NULL, field->column);
        add_item(writing.values, field->type->write_sql, parameter);
    }
    return writing;
}

static bool write_row(struct db *db, const char *statement, const struct writing *writing,
                      const struct field_table *table, void *object, GError **error)
{
    g_autofree char *list = columns_list(table, ALL_COLUMNS);
    g_autofree char *sql = g_strconcat(statement, " RETURNING ", list, NULL);
    struct db_param *params = g_new(struct db_param, writing->texts->len);
    for (guint i = 0; i < writing->texts->len; i++)
        params[i] = db_text(writing->texts->pdata[i]);
    g_autoptr(PGresult) row = db_query_params(db, sql, params, writing->texts->len, error);
    g_free(params);
    if (!row)
        return false;
    if (PQntuples(row) == 0)
        return error_set(error, ERROR_CONFLICT, "the %s's id is taken", table->noun);
    columns_read(table, ALL_COLUMNS, row, 0, 0, object);
    return true;
}

bool columns_insert(struct db *db, const char *relation, const struct field_table *table,
                    void *object, GError **error)
{
    g_auto(writing_t) writing = writing_of(table, NULL, object);
    g_autofree char *sql =
        g_strdup_printf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT (id) DO NOTHING", relation,
                        writing.columns->str, writing.values->str);
    return write_row(db, sql, &writing, table, object, error);
}

bool columns_update(struct db *db, const char *relation, const struct field_table *table,
                    const void *before, void *object, const char *more, GError **error)
{
    g_auto(writing_t) writing = writing_of(table, before, object);
    if (writing.texts->len == 0)
        return true;
    g_ptr_array_add(writing.texts, field_get(field_named(table, "id"), object));
    g_autofree char *sql = g_strdup_printf("UPDATE %s SET (%s) = ROW(%s)%s%s WHERE id = $%u",
                                           relation, writing.columns->str, writing.values->str,
                                           more ? ", " : "", more ? more : "", writing.texts->len);
    return write_row(db, sql, &writing, table, object, error);
}
