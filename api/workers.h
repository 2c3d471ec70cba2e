/* The threads that serve calls which need PostgreSQL. A worker identifies the caller, runs the
 * route in one transaction, and ends the call. */
#pragma once

#include "api/call.h"

struct workers;

struct workers *workers_new(struct service *service);

/* Takes the call, which has its route. Never waits. */
void workers_add(struct workers *workers, struct call *call);

/* Ends the calls in hand first. */
void workers_free(struct workers *workers);
