#include "common/crypto/trust.h"

#include "common/base/text.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

static bool add_file(X509_STORE *roots, const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return false;
    BIO *input = BIO_new_mem_buf(text, -1);
    int count = 0;
    for (X509 *root; (root = PEM_read_bio_X509_AUX(input, NULL, NULL, NULL)); X509_free(root))
        count += X509_STORE_add_cert(roots, root);
    BIO_free(input);
    bool ended = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    if (!ended)
        return error_set(error, ERROR_INVALID, "certificate %d is damaged", count + 1);
    return count > 0 || error_set(error, ERROR_INVALID, "the file holds no PEM certificate");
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

static CURLcode on_context(CURL *easy G_GNUC_UNUSED, void *context, void *roots)
{
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS); /* idle connections stay small */
    return SSL_CTX_set1_verify_cert_store(context, roots ? roots : trust_system())
               ? CURLE_OK
               : CURLE_OUT_OF_MEMORY;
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
