/* One POST as a libcurl transfer: what is sent, what is kept of the answer, and what its end
 * means. An exchange is used again and again, since setting one up costs more than a request. */
#pragma once

#include "common/crypto/trust.h"
#include "common/http/wire.h"
#include "common/rules/address.h"
#include "dispatcher/http/endpoint.h"
#include "dispatcher/http/response.h"

/* What every exchange shares. */
struct outbound {
    X509_STORE *roots;
    struct wire *wire;
    const char *proxy; /* or NULL */
    int sockets;       /* open, whether in use or idle */
    int max_sockets;
};

/* What to send. All that it points to must last until the response has been read. */
struct post {
    const struct endpoint *endpoint;
    const delivery_t *delivery; /* to sign and send; or else NULL, and */
    const char *form;           /* to send. The snippet of a 2xx is then its whole body, unmasked */
    const char *authorization;  /* NULL, or that header's line */
    const struct mask *mask;    /* NULL, or of secrets that the endpoint's lacks */
};

struct exchange;

/* `owner` becomes the transfer's CURLOPT_PRIVATE. */
struct exchange *exchange_new(struct outbound *outbound, void *owner);
void exchange_free(struct exchange *exchange);

void exchange_prepare(struct exchange *exchange, const struct post *post, int64_t now);

/* Returns a transfer that will connect to `address` and nowhere else. It may instead use a
 * connection that was made for the same host. With NULL, the proxy is given the host's name. */
CURL *exchange_aim(struct exchange *exchange, const struct ip_address *address, int64_t timeout,
                   int64_t connect_timeout);

/* After a transfer: whether the address was not reached, so that another may be tried. */
bool exchange_missed(const struct exchange *exchange, CURLcode code);

/* After a transfer. The response borrows from the exchange. */
struct response exchange_response(struct exchange *exchange, CURLcode code);
