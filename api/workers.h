/* The threads that serve calls which need PostgreSQL, shared among accounts (rules/fair_queue.h). A
 * call takes two turns. In its token's, a worker identifies the caller. In its account's, one runs
 * the route in one transaction, and ends the call. A call that has waited 2 s in all gets 503. */
#pragma once

#include "api/call.h"

struct workers;

struct workers *workers_new(struct service *service);

/* Takes the call, which has its route. Never waits. */
void workers_add(struct workers *workers, struct call *call);

/* Runs a route that has a `start`, on this thread, once the caller is known to have the right. */
MUST_CHECK bool workers_start_route(struct call *call, GError **error);

/* Ends the calls in hand first. */
void workers_free(struct workers *workers);
