/* An HTTP/1.1 server on libmicrohttpd. One thread reads every request in full before a handler sees
 * it, so a slow client holds nothing but its own connection and some memory. When either runs
 * short, it is the slow client that gives way (connections.h, budget.h). */
#pragma once

#include "common/base/error.h"
#include "common/http/request.h"

struct http_server;

/* Runs on the server's thread, so it must not block. It must lead to one http_respond(), at once or
 * later from any thread. */
typedef void (*http_handler)(void *context, struct http_request *request);

struct http_server_options {
    const char *listen; /* HOST:PORT */
    size_t max_body;    /* a longer body is answered 413 */
    size_t max_held;    /* for all bodies and unread answers together */
    /* If set, it is asked for each request's own limit once the head has arrived. 0 says that the
     * handler will not look at the body, so none is kept. */
    size_t (*body_limit)(void *context, const struct http_request *request);
    /* If set, it is told of each request answered with an error before a handler sees it. */
    void (*on_refusal)(void *context, const char *path, int status);
    http_handler handler;
    /* If set, it is called when the handler has had every request that was ready. */
    void (*on_lull)(void *context);
    void *context;
};

struct http_server *http_server_start(const struct http_server_options *options, GError **error);

/* Stops accepting, waits until every request that a handler has seen is answered, and frees. */
void http_server_stop(struct http_server *server);
