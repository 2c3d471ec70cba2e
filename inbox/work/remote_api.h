/* Calls a provider's or hookfleet's API within its rate limit. The time of the next permitted call
 * is in PostgreSQL, so every worker of every replica keeps the same pace. */
#pragma once

#include "inbox/config/config.h"
#include "inbox/work/worker_pool.h"

#define REMOTE_WAIT_FOR_EVER INT64_MAX

struct remote_call {
    const struct remote_api *remote;
    const char *path;
    size_t max_body;
    int64_t longest_wait; /* the longest to wait for a turn, in all */
    int64_t put_off;      /* out: if not 0, no turn came, and none will before this much later */
};

/* GETs the path, again after a 429, and follows redirects. Returns a 2xx reply. Otherwise returns
 * NULL with either `put_off` or the error set. Stopping the process puts a call off. */
struct http_reply *remote_get(struct worker *worker, struct remote_call *call, GError **error);

/* The longest that remote_get() can spend in one call, beyond its longest wait. */
int64_t remote_longest_call(const struct remote_api *remote);

/* A path with the subject's id, escaped, for each {id}. The caller frees it. */
char *remote_path(const char *template, const char *subject, GError **error);
