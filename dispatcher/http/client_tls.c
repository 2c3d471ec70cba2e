#include "dispatcher/http/client_tls.h"

/* Readers of PEM pass over what stands before a block. */
static char *named_copy(json_object *tls, const char *member, const char *owner)
{
    const char *pem = json_get_text(tls, member);
    return pem ? g_strconcat(owner, "\n", pem, NULL) : NULL;
}

struct client_tls *client_tls_new(json_object *tls, const char *owner, bool trusts_others)
{
    if (!tls)
        return NULL;
    struct client_tls made = {
        .certificate = named_copy(tls, "certificate", owner),
        .key = named_copy(tls, "key", owner),
        .roots = named_copy(tls, "ca", owner),
        .trusts_others = trusts_others,
        .hash = g_str_hash(owner),
    };
    return g_memdup2(&made, sizeof made);
}

void client_tls_free(struct client_tls *tls)
{
    g_free(tls->certificate);
    g_free(tls->key);
    g_free(tls->roots);
    g_free(tls);
}

static void set_pem(CURL *easy, CURLoption option, char *pem)
{
    struct curl_blob blob = {pem, pem ? strlen(pem) : 0, CURL_BLOB_NOCOPY};
    if (curl_easy_setopt(easy, option, pem ? &blob : NULL) != CURLE_OK)
        g_error("libcurl refused a certificate");
}

void client_tls_apply(const struct client_tls *tls, CURL *easy)
{
    set_pem(easy, CURLOPT_SSLCERT_BLOB, tls ? tls->certificate : NULL);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, tls ? tls->key : NULL);
    set_pem(easy, CURLOPT_CAINFO_BLOB, tls ? tls->roots : NULL);
}
