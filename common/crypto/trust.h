/* The roots that servers' certificates are checked against: the system's, and CA_FILE's. They are
 * loaded once, since libcurl would read them again for each connection, at 25 ms a time. Threads
 * may share them. */
#pragma once

#include "common/base/error.h"

#include <curl/curl.h>
#include <openssl/x509_vfy.h>

/* The system's roots and the file's. Free the result with X509_STORE_free(). */
X509_STORE *trust_load(const char *ca_file, GError **error);

/* The system's alone, loaded at the first call. Borrowed. */
X509_STORE *trust_system(void);

/* Makes a handle use `roots`, which must outlive it. NULL stands for the system's, which are then
 * loaded only if it comes to TLS. */
void trust_apply(X509_STORE *roots, CURL *easy);

/* How `roots` count against those that libcurl itself was given. */
enum trust_share {
    TRUST_ALONE,
    TRUST_BESIDE,
    TRUST_NOT,
};

/* For a handle that replaces trust_apply()'s CURLOPT_SSL_CTX_FUNCTION with its own. */
CURLcode trust_install(X509_STORE *roots, enum trust_share share, SSL_CTX *context);
