/* The API's HTTP server. Its thread finds a request's route and answers what needs no database, so
 * that events flow whatever PostgreSQL does. The rest goes to the workers. */
#pragma once

#include "api/call.h"

struct api_server;

struct api_server *api_server_start(struct service *service, GError **error);

/* Answers the requests in hand, and frees. */
void api_server_stop(struct api_server *server);
