/* The inside of a request, shared by the files of the server. Handlers use server.h. */
#pragma once

#include "common/http/server.h"

#include <microhttpd.h>

#define HTTP_PROBLEM_TYPE "application/problem+json"

enum request_stage {
    REQUEST_HEAD,
    REQUEST_BODY,
    REQUEST_HANDLED,
    REQUEST_ANSWERED
};

struct http_request {
    struct http_server *server;
    struct MHD_Connection *peer;
    struct connection *connection;
    enum request_stage stage; /* for the server's thread alone */
    const char *method;
    char *path;
    GString *body;
    size_t discarded;
    GPtrArray *headers; /* of the response: names and values, alternating; NULL if there are none */
    struct MHD_Response *response;
    int status;
};

/* An RFC 9457 document. The caller frees it. */
char *http_problem(int status, const char *detail);

/* Hands a request that has its response back to the server's thread. */
void http_server_deliver(struct http_server *server, struct http_request *request);
