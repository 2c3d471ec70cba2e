/* Takes a request to its route.
 *
 * The server's thread finds the route and answers what needs no database, so that events flow
 * whatever PostgreSQL does. The rest goes to a worker, which identifies the caller and runs the
 * route in one transaction. */
#pragma once

#include "api/call.h"

struct front;

struct front *front_start(struct service *service, GError **error);

/* Answers the requests in hand, and frees. */
void front_stop(struct front *front);
