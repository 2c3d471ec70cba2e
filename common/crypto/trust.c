#include "common/crypto/trust.h"

#include "common/base/text.h"
#include "common/crypto/certificates.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

static bool add_file(X509_STORE *roots, const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return false;
    g_autoptr(certificates_t) found = certificates_read(text, error);
    if (!found) {
        g_prefix_error(error, "the file ");
        return false;
    }
    for (int i = 0; i < sk_X509_num(found); i++)
        X509_STORE_add_cert(roots, sk_X509_value(found, i));
    return true;
}

static X509_STORE *add_system(X509_STORE *roots)
{
    X509_STORE_set_default_paths(roots);
    /* As libcurl does: an intermediate that is listed is trusted as it stands. */
    X509_STORE_set_flags(roots, X509_V_FLAG_TRUSTED_FIRST | X509_V_FLAG_PARTIAL_CHAIN);
    ERR_clear_error();
    return roots;
}

X509_STORE *trust_load(const char *ca_file, GError **error)
{
    X509_STORE *roots = X509_STORE_new();
    if (add_file(roots, ca_file, error))
        return add_system(roots);
    X509_STORE_free(roots);
    return NULL;
}

static void *load_system(void *unused G_GNUC_UNUSED)
{
    return add_system(X509_STORE_new());
}

X509_STORE *trust_system(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_system, NULL);
}

static int verify_with_either(X509_STORE_CTX *first, void *roots)
{
    if (X509_verify_cert(first) > 0)
        return 1;
    X509_STORE_CTX *second = X509_STORE_CTX_new();
    bool is_trusted = X509_STORE_CTX_init(second, roots, X509_STORE_CTX_get0_cert(first),
                                          X509_STORE_CTX_get0_untrusted(first)) &&
                      X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(second),
                                             X509_STORE_CTX_get0_param(first)) &&
                      X509_verify_cert(second) > 0;
    X509_STORE_CTX_free(second);
    if (is_trusted)
        X509_STORE_CTX_set_error(first, X509_V_OK);
    return is_trusted;
}

CURLcode trust_install(X509_STORE *roots, enum trust_share share, SSL_CTX *context)
{
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS); /* idle connections stay small */
    if (share == TRUST_BESIDE)
        SSL_CTX_set_cert_verify_callback(context, verify_with_either, roots);
    return share != TRUST_ALONE || SSL_CTX_set1_verify_cert_store(context, roots)
               ? CURLE_OK
               : CURLE_OUT_OF_MEMORY;
}

static CURLcode on_context(CURL *easy G_GNUC_UNUSED, void *context, void *roots)
{
    return trust_install(roots ? roots : trust_system(), TRUST_ALONE, context);
}

void trust_apply(X509_STORE *roots, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, roots);
    if (curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_context) != CURLE_OK)
        g_error("libcurl must be built with OpenSSL");
}
