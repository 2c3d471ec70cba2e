#include "api/page.h"

#include "api/query.h"

#define PAGE_DEFAULT 50
#define PAGE_MOST 100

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
