/* A blocking HTTP client on libcurl, for one thread at a time. It keeps its connections between
 * calls, follows no redirect, and speaks only http and https. It is for addresses that the operator
 * chose: it has no outbound guard. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <stdint.h>

typedef struct http_client http_client_t;

struct http_client_options {
    struct x509_store_st *roots; /* borrowed; NULL for the system's */
    const char *proxy;           /* may be NULL */
    bool proxy_from_environment; /* without `proxy`, obey https_proxy and its like */
};

/* `options` may be NULL, and is copied. */
struct http_client *http_client_new(const struct http_client_options *options);
void http_client_free(struct http_client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(http_client_t, http_client_free)

struct http_call {
    const char *method; /* NULL means POST with a body, else GET */
    const char *url;
    const char *const *headers; /* NULL, or "name: value" lines that end with NULL */
    struct span body;
    int64_t timeout;    /* for the whole exchange; 0 means 30 s */
    size_t max_body;    /* of the reply; 0 means 16 MiB */
    bool cut_long_body; /* the status is what counts: a long or broken body is cut short */
    bool *kept_waiting; /* NULL, or set to whether time ran out after the request was sent */
};

typedef struct http_reply {
    int status;
    GString *body;
    GHashTable *headers; /* lower-case name -> the last value */
} http_reply_t;

/* Any status is a reply, which the caller frees. Errors: ERROR_TOO_LARGE past `max_body`,
 * ERROR_INVALID for a URL or header that cannot be sent, else ERROR_UNAVAILABLE. */
struct http_reply *http_client_call(struct http_client *client, const struct http_call *call,
                                    GError **error);
void http_reply_free(struct http_reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(http_reply_t, http_reply_free)

/* `name` is in lower case. NULL if the header is absent. */
static inline const char *http_reply_header(const struct http_reply *reply, const char *name)
{
    return g_hash_table_lookup(reply->headers, name);
}

static inline bool http_reply_is_success(const struct http_reply *reply)
{
    return reply->status >= 200 && reply->status <= 299;
}
