#include "api/query.h"

#define PAGE_DEFAULT 50
#define PAGE_MOST 100

bool query_text(const struct call *call, const char *name, struct query_text *value, GError **error)
{
    struct span given = http_request_query(call->request, name);
    *value = (struct query_text){{0}};
    if (!given.data)
        return true;
    if (!name_check(name, given, error))
        return refusal_blame(error, name);
    memcpy(value->text, given.data, given.size);
    return true;
}

bool query_int(const struct call *call, const char *name, int least, int most, int *value,
               GError **error)
{
    struct query_text given;
    if (!query_text(call, name, &given, error))
        return false;
    gint64 number = *value;
    if (*given.text && !g_ascii_string_to_signed(given.text, 10, least, most, &number, NULL))
        return refuse_field(error, name, "must be a whole number from %d to %d", least, most);
    *value = (int)number;
    return true;
}

bool query_bool(const struct call *call, const char *name, bool *value, GError **error)
{
    struct query_text given;
    if (!query_text(call, name, &given, error))
        return false;
    if (!*given.text)
        return true;
    *value = strcmp(given.text, "true") == 0;
    return *value || strcmp(given.text, "false") == 0 ||
           refuse_field(error, name, "must be true or false");
}

bool query_time(const struct call *call, const char *name, int64_t *value, GError **error)
{
    struct query_text given;
    if (!query_text(call, name, &given, error))
        return false;
    /* The + of an offset that was not escaped arrives as a space. */
    char *space = strrchr(given.text, ' ');
    if (space && strlen(space) == strlen("+00:00"))
        *space = '+';
    return !*given.text || time_parse(given.text, value, error) || refusal_blame(error, name);
}

bool query_includes(const struct call *call, const char *extra, bool *value, GError **error)
{
    struct query_text given;
    if (!query_text(call, "include", &given, error))
        return false;
    *value = strcmp(given.text, extra) == 0;
    return *value || !*given.text || refuse_field(error, "include", "can only be %s", extra);
}

bool page_read_limit(const struct call *call, int *limit, GError **error)
{
    *limit = PAGE_DEFAULT;
    return query_int(call, "limit", 1, PAGE_MOST, limit, error);
}

bool page_read(const struct call *call, struct page *page, GError **error)
{
    struct query_text cursor;
    page->before = uuid_floor(INT64_MAX);
    if (!page_read_limit(call, &page->limit, error) || !query_text(call, "cursor", &cursor, error))
        return false;
    return !*cursor.text || uuid_parse(cursor.text, &page->before) ||
           refuse_field(error, "cursor", "must be the nextCursor of an earlier page");
}

json_object *page_answer(struct call *call, const char *next_cursor)
{
    json_object *items = json_object_new_array();
    json_object_object_add(call->answer, "data", items);
    json_set_text(call->answer, "nextCursor", next_cursor);
    return items;
}

json_object *page_answer_rows(struct call *call, const PGresult *rows, int limit,
                              void (*show)(json_object *item, const PGresult *rows, int row))
{
    json_object *items =
        page_answer(call, PQntuples(rows) > limit ? db_get_text(rows, limit - 1, 0) : NULL);
    for (int row = 0; row < MIN(PQntuples(rows), limit); row++)
        show(page_add_item(items), rows, row);
    return items;
}

json_object *page_add_item(json_object *array)
{
    json_object *item = json_object_new_object();
    json_object_array_add(array, item);
    return item;
}
