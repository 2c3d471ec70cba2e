/* A webhook's own certificate and roots, as libcurl takes them.
 *
 * libcurl uses a kept connection or TLS session for any request with the same options, and cannot
 * see what a callback installs. So these go in as options, and each starts with its owner's name:
 * two webhooks share nothing, even if they hold the same certificate. */
#pragma once

#include "common/base/json.h"
#include "dispatcher/http/handshakes.h"

#include <curl/curl.h>

struct client_tls {
    char *certificate; /* in PEM; each may be NULL */
    char *key;
    char *roots;
    bool trusts_others; /* the fleet's roots count beside its own */
    unsigned hash;      /* of its owner */
    struct own_connections connections;
};

/* `tls` is the webhook's field. NULL gives NULL. */
struct client_tls *client_tls_new(json_object *tls, const char *owner, bool trusts_others);
void client_tls_free(struct client_tls *tls);

/* `tls` must outlive the transfer. NULL clears what the handle had. */
void client_tls_apply(const struct client_tls *tls, CURL *easy);
