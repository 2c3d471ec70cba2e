/* Calls the application: a URL, or an SQL function in the worker's open transaction. */
#pragma once

#include "inbox/rules/handler_input.h"
#include "inbox/work/worker_pool.h"

/* Fails if the handler did: with ERROR_UNAVAILABLE if it could not be reached, or answered 502, 503
 * or 504. If it was the database that failed, so will the next statement. */
MUST_CHECK bool handler_call(const struct handler *handler, struct worker *worker,
                             const struct handler_input *input, GError **error);

/* For inbox.limit_transaction(): how long one statement may take, and how long the worker may be
 * silent, if it spends `other_work` beside the handler. `handler` may be NULL. */
int64_t handler_statement_limit(const struct handler *handler);
int64_t handler_idle_limit(const struct handler *handler, int64_t other_work);
