/* Calls the application: a URL, or an SQL function in the worker's open transaction. */
#pragma once

#include "inbox/config/config.h"
#include "inbox/work/worker_pool.h"

/* What a handler is told. Text that does not apply is NULL. */
struct handler_input {
    const char *source;
    const char *id;
    const char *type;
    const char *subject;
    const char *origin;
    const char *state;
    bool advanced;
    const char *follow_up;
    int64_t attempt;
    int64_t received_at;
    const char *content_type;
    struct span body;
};

/* Fails if the handler did. If it was the database that failed, so will the next statement. */
MUST_CHECK bool handler_call(const struct handler *handler, struct worker *worker,
                             const struct handler_input *input, GError **error);

/* For inbox.limit_transaction(): how long one statement may take, and how long the worker may be
 * silent, if it spends `other_work` beside the handler. `handler` may be NULL. */
int64_t handler_statement_limit(const struct handler *handler);
int64_t handler_idle_limit(const struct handler *handler, int64_t other_work);
