/* The roots that endpoints' certificates are checked against: the system's, and CA_FILE's. They are
 * loaded once, since libcurl would read them again for each connection, at 25 ms a time. */
#pragma once

#include "common/base/error.h"

#include <curl/curl.h>
#include <openssl/x509_vfy.h>

/* `ca_file` may be NULL. Free the result with X509_STORE_free(). */
X509_STORE *trust_load(const char *ca_file, GError **error);

/* Makes a handle use them; they must outlive it. */
void trust_apply(X509_STORE *roots, CURL *easy);
