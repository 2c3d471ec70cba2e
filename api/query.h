/* Reads a request's query parameters, and shapes a list's answer. */
#pragma once

#include "api/call.h"
#include "common/base/text.h"

struct query_text {
    char text[NAME_MAX_BYTES + 1]; /* empty if the parameter is absent */
};

MUST_CHECK bool query_text(const struct call *call, const char *name, struct query_text *value,
                           GError **error);

/* Each of these leaves `value` alone if the parameter is absent. */
MUST_CHECK bool query_int(const struct call *call, const char *name, int least, int most,
                          int *value, GError **error);
MUST_CHECK bool query_bool(const struct call *call, const char *name, bool *value, GError **error);
MUST_CHECK bool query_time(const struct call *call, const char *name, int64_t *value,
                           GError **error);

/* Whether `include` asks for this, the one extra that the route offers. */
MUST_CHECK bool query_includes(const struct call *call, const char *extra, bool *value,
                               GError **error);

/* A page holds the `limit` highest ids below `before`. Select one more, to learn if it is the last.
 */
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
