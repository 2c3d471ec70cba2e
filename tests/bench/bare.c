/* The baseline: a bare libcurl loop that posts a file's lines in turn, and nothing else.
 *
 *     bare URL BODY_FILE COUNT CONNECTIONS [CA_FILE]
 *
 * With CA_FILE, every connection shares one trust store. $BARE_HEADER is one more header. Exits
 * with 1 unless each answer is 2xx. */
#include <curl/curl.h>
#include <glib.h>
#include <openssl/ssl.h>

static size_t discard(char *data G_GNUC_UNUSED, size_t one G_GNUC_UNUSED, size_t size,
                      void *unused G_GNUC_UNUSED)
{
    return size;
}

static CURLcode share_roots(CURL *easy G_GNUC_UNUSED, void *context, void *roots)
{
    SSL_CTX_set1_cert_store(context, roots);
    return CURLE_OK;
}

static CURL *request_new(const char *url, const char *body, struct curl_slist *headers,
                         X509_STORE *roots)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, 15L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, share_roots);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, roots);
    return easy;
}

/* Makes `count` requests with the `started` that are in `multi`. */
static gboolean run(CURLM *multi, char **bodies, long started, long count)
{
    long body_count = g_strv_length(bodies);
    for (long finished = 0; finished < count;) {
        int left = 0;
        curl_multi_poll(multi, NULL, 0, 1000, NULL);
        curl_multi_perform(multi, &left);
        for (const CURLMsg *message; (message = curl_multi_info_read(multi, &left)); finished++) {
            CURL *easy = message->easy_handle;
            long status = 0;
            curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
            if (status / 100 != 2)
                return FALSE;
            curl_multi_remove_handle(multi, easy);
            if (body_count > 1)
                curl_easy_setopt(easy, CURLOPT_POSTFIELDS, bodies[started % body_count]);
            if (started++ < count)
                curl_multi_add_handle(multi, easy);
        }
    }
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autofree char *body = NULL;
    X509_STORE *roots = X509_STORE_new();
    if (argc < 5 || !g_file_get_contents(argv[2], &body, NULL, NULL) ||
        (argc > 5 && !X509_STORE_load_file(roots, argv[5])))
        return 2;
    g_auto(GStrv) bodies = g_strsplit(body, "\n", 0);
    long body_count = g_strv_length(bodies);
    if (body_count == 0)
        return 2;
    long count = strtol(argv[3], NULL, 10);
    long connections = MIN(strtol(argv[4], NULL, 10), count);

    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:");
    if (g_getenv("BARE_HEADER"))
        headers = curl_slist_append(headers, g_getenv("BARE_HEADER"));
    CURLM *multi = curl_multi_init();
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, connections);
    for (long i = 0; i < connections; i++)
        curl_multi_add_handle(multi, request_new(argv[1], bodies[i % body_count], headers, roots));
    return run(multi, bodies, connections, count) ? 0 : 1;
}
