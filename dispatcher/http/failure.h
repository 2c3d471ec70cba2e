/* Whom to blame for a transfer that brought no final status line. No I/O. */
#pragma once

#include "dispatcher/http/response.h"
#include "dispatcher/http/tls_log.h"

/* What is known of such a transfer. */
struct failure {
    CURLcode code;
    const char *message; /* libcurl's */
    unsigned sends;      /* 0: the request never began. 2: libcurl was kept from sending it again */
    int socket_errno;    /* of making the socket */
    bool out_of_ports;
    bool has_heard; /* any header */
    bool overran;   /* more came than an answer may hold */
    struct tls_log tls;
    bool has_certificate; /* of our own, to show */

    bool has_proxy;
    bool proxy_was_asked;
    long proxy_answer; /* 0 if there was none */
};

/* Whether the address was not reached, so that another may be tried. */
bool failure_is_miss(const struct failure *failure);

/* The response's detail is written to `detail`, and borrowed from it. */
struct response failure_explain(const struct failure *failure, GString *detail);
