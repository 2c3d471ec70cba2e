/* What happens to a connection's TLS after the handshake. libcurl reports all of it as a failed
 * read or write, yet in TLS 1.3 that is when a server refuses a client. Reference counted. */
#pragma once

#include <curl/curl.h>
#include <stdbool.h>

struct tls_log {
    int alert; /* the fatal one that ended it, or 0 */
    bool alert_is_ours;
    /* The server asked for a client certificate, and has not shown that it is content. */
    bool awaits_verdict;
};

/* The log of the connection that a transfer is about to send on; NULL if that has no TLS. The
 * caller gets a reference, which can outlast the connection. */
struct tls_log *tls_log_of(CURL *easy);
void tls_log_unref(struct tls_log *log);
