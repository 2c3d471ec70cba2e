/* An HTTP/1.1 server on libmicrohttpd. One thread reads every request in full before a handler sees
 * it, so a slow client holds nothing but its own connection. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

struct http_server;
struct http_request;

/* Runs on the server's thread, so it must not block. It must lead to one http_respond(), at once or
 * later from any thread. */
typedef void (*http_handler)(void *context, struct http_request *request);

struct http_server_options {
    const char *listen; /* HOST:PORT */
    size_t max_body;    /* a longer body is answered 413 */
    http_handler handler;
    void *context;
};

struct http_server *http_server_start(const struct http_server_options *options, GError **error);

/* Stops accepting, waits until every request that a handler has seen is answered, and frees. */
void http_server_stop(struct http_server *server);

/* What these return belongs to the request. An absent header is NULL. */
const char *http_request_method(const struct http_request *request);
const char *http_request_path(const struct http_request *request); /* not percent-decoded */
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

/* Adds a header to the coming response. */
void http_add_header(struct http_request *request, const char *name, const char *value);

/* Copies `body`, and ends the request: it must not be used again. */
void http_respond(struct http_request *request, int status, const char *content_type,
                  struct span body);

/* The same, with an RFC 9457 problem document. */
void http_respond_problem(struct http_request *request, int status, const char *detail);
