/* The inside of a request, shared by server.c and request.c. Handlers use request.h. */
#pragma once

#include "common/http/budget.h"
#include "common/http/mailbox.h"

#include <microhttpd.h>

enum request_stage {
    REQUEST_HEAD,
    REQUEST_BODY,
    REQUEST_HANDLED,
    REQUEST_ANSWERED
};

struct http_request {
    struct MHD_Connection *peer;
    struct mailbox *answered; /* where it goes once it has its response */
    struct budget *budget;
    struct holding holding;
    const char *method;
    char *path;
    char *query;
    GString *body;
    GPtrArray *headers; /* of the response: names and values, alternating; NULL if there are none */
    struct MHD_Response *response;
    size_t response_size;
    int status;

    /* For the server's thread alone. */
    struct connection *connection;
    enum request_stage stage;
    size_t max_body;
    bool keeps_body;
    size_t received; /* of the body, whether it was kept or not */
};
