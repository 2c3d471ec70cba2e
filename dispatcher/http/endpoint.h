/* One version of a webhook made ready for requests: its secrets opened, its URL parsed and its keys
 * prepared. Reference counted. No I/O. */
#pragma once

#include "common/crypto/vault.h"
#include "common/rules/catalog.h"
#include "common/rules/mask.h"
#include "common/rules/oauth.h"
#include "dispatcher/http/client_tls.h"

#include <curl/curl.h>

struct endpoint {
    struct webhook *webhook;
    struct url *url;
    struct signer *signer;
    struct curl_slist *headers; /* the same for every request */
    struct mask *mask;          /* of what a response must not carry into history */
    struct client_tls *tls;     /* these two may be NULL */
    struct token_server *token_server;
};

/* Where a webhook's tokens come from, and how to ask for one. */
struct token_server {
    struct endpoint *endpoint; /* it has no signer */
    char *identity;            /* the same only where a token would be */
    char *basic;               /* a header's line */
    char *forms[2];            /* by enum oauth_login */
};

struct endpoint *endpoint_new(struct webhook *webhook, const struct vault *vault, GError **error);
struct endpoint *endpoint_ref(struct endpoint *endpoint);
void endpoint_unref(struct endpoint *endpoint);
