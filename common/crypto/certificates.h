/* Certificates and private keys in PEM. Text around and between their blocks is passed over. An
 * error reads on from the name of what holds the text, and never quotes it. The caller frees what
 * each function returns. No I/O. */
#pragma once

#include "common/base/error.h"

#include <openssl/x509.h>

typedef STACK_OF(X509) certificates_t;

/* One or more. */
certificates_t *certificates_read(const char *pem, GError **error);
char *certificates_write(const certificates_t *certificates);
void certificates_free(certificates_t *certificates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(certificates_t, certificates_free)

int64_t certificate_expiry(const X509 *certificate);

/* As in RFC 2253. */
char *certificate_subject(const X509 *certificate);

EVP_PKEY *private_key_read(const char *pem, GError **error);
char *private_key_write(const EVP_PKEY *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)

/* Moves the key's certificate to the front of the chain, and checks that TLS can use the two. The
 * error is a whole clause. */
MUST_CHECK bool certificates_match_key(certificates_t *chain, EVP_PKEY *key, GError **error);
