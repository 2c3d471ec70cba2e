/* One secret, prepared for use, and the content that it signs. For the signer and the verifier. */
#pragma once

#include "common/crypto/signature.h"

#include <openssl/evp.h>

#define ED25519_SIGNATURE_BYTES 64

/* What a signature covers: `layout` with its placeholders filled in. */
struct signed_content {
    const char *layout;
    const char *id;
    const char *timestamp;
    struct span body;
};

struct signing_key {
    EVP_MAC_CTX *hmac; /* keyed; NULL for `ed25519` */
    EVP_PKEY *ed25519;
};

/* Of a signature, in bytes. */
size_t hmac_size(enum hmac_algorithm algorithm);

/* Reads a secret as its sender holds it, or as a receiver does. Clear the key after success. */
MUST_CHECK bool signing_key_for_sender(enum signature_scheme scheme, const char *secret,
                                       struct signing_key *key, GError **error);
MUST_CHECK bool signing_key_for_receiver(enum signature_scheme scheme,
                                         enum hmac_algorithm algorithm, const char *secret,
                                         struct signing_key *key, GError **error);
void signing_key_clear(struct signing_key *key);

/* Writes the signature and returns its size. For one thread at a time. */
size_t signing_key_sign(struct signing_key *key, const struct signed_content *content,
                        uint8_t signature[ED25519_SIGNATURE_BYTES]);

/* Whether any of the signatures, which are GBytes, is right. Safe from any thread. */
bool signing_key_verify(const struct signing_key *key, const struct signed_content *content,
                        const GPtrArray *signatures);
