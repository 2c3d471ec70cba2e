/* What a handler does with a request: for one thread at a time, which need not be the server's. */
#pragma once

#include "common/base/span.h"

struct http_request;

/* What these return belongs to the request. An absent header is NULL. */
const char *http_request_method(const struct http_request *request);
const char *http_request_path(const struct http_request *request);       /* not percent-decoded */
const char *http_request_query_text(const struct http_request *request); /* as sent, or NULL */
const char *http_request_header(const struct http_request *request, const char *name);
struct span http_request_body(const struct http_request *request);

struct http_field {
    struct span name; /* both are also ended by a NUL */
    struct span value;
};

/* Every header, or every parameter of the query, decoded: `struct http_field`s in the order given,
 * repeats too. The caller frees the array. */
GArray *http_request_headers(const struct http_request *request);
GArray *http_request_query(const struct http_request *request);

/* Counts its memory together with that of the owner's other requests (budget.h). Call it once at
 * most. `owner` may be NULL. */
void http_request_set_owner(struct http_request *request, const char *owner);

/* Sets memory aside to make the answer in, and returns how much, as budget_reserve() does. */
size_t http_request_reserve(struct http_request *request, size_t least, size_t most);

/* Adds a header to the coming response. */
void http_add_header(struct http_request *request, const char *name, const char *value);

/* Copies `body`, and ends the request: it must not be used again. */
void http_respond(struct http_request *request, int status, const char *content_type,
                  struct span body);

/* The same, with an RFC 9457 problem document. */
void http_respond_problem(struct http_request *request, int status, const char *detail);
