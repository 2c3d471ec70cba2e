/* How an attempt ended. */
#pragma once

#include "common/rules/delivery.h"

#define SNIPPET_BYTES 1024

struct response {
    int http_status; /* 0 if no final status line arrived */
    Hookfleet__V1__AttemptError error;
    const char *detail; /* of the error; never NULL */
    struct span snippet;
    int64_t retry_after;
    bool timed_out; /* even if a status had arrived */
    bool our_fault; /* the endpoint was not tried, so no attempt is spent */
};
