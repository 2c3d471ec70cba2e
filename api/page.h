/* One page of a list: which one a request asks for, and the answer's shape. */
#pragma once

#include "api/call.h"

/* A page holds the `limit` highest ids below `before`. Select one more, to tell the last page. */
struct page {
    int limit;
    struct uuid before;
};

MUST_CHECK bool page_read_limit(const struct call *call, int *limit, GError **error);
MUST_CHECK bool page_read(const struct call *call, struct page *page, GError **error);

/* Answers with a list. Returns its array, which the answer owns, for the caller to fill. */
json_object *page_answer(struct call *call, const char *next_cursor);

/* The same for up to `limit` of `rows`, whose first column is the cursor. */
json_object *page_answer_rows(struct call *call, const PGresult *rows, int limit,
                              void (*show)(json_object *item, const PGresult *rows, int row));

/* Appends an empty object to an array, and returns it. */
json_object *page_add_item(json_object *array);
