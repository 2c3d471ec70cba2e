/* One version of a webhook made ready for requests: its secrets opened, its URL parsed and its keys
 * prepared. Reference counted. No I/O. */
#pragma once

#include "common/crypto/vault.h"
#include "common/rules/catalog.h"
#include "common/rules/url.h"

#include <curl/curl.h>

struct endpoint {
    struct webhook *webhook;
    struct url *url;
    struct signer *signer;
    struct curl_slist *headers; /* the same for every request */
    GPtrArray *credentials;     /* texts that a response must not carry into history */
    size_t longest_credential;
};

struct endpoint *endpoint_new(struct webhook *webhook, const struct vault *vault, GError **error);
struct endpoint *endpoint_ref(struct endpoint *endpoint);
void endpoint_unref(struct endpoint *endpoint);

/* Overwrites each credential in `text` with asterisks. */
void endpoint_mask(const struct endpoint *endpoint, GString *text);
