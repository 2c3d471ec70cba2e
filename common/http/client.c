#include "common/http/client.h"

#include "common/base/clock.h"
#include "common/crypto/trust.h"
#include "common/http/wire.h"

#define DEFAULT_TIMEOUT_MS (30 * SECOND_MS)
#define DEFAULT_MAX_BODY ((size_t)16 * 1024 * 1024)
#define MAX_HEADERS 256
#define FRAMED_PER_BYTE 8 /* even if each comes in a chunk of its own */

struct http_client {
    CURL *curl;
    X509_STORE *roots;
    char *proxy; /* "" for none; NULL leaves it to the environment */
    char detail[CURL_ERROR_SIZE];
};

struct transfer {
    CURL *curl;
    struct wire *wire;
    size_t request_size;
    struct http_reply *reply;
    size_t max_body;
    bool overflowed;
};

struct http_client *http_client_new(const struct http_client_options *options)
{
    options = options ? options : &(struct http_client_options){0};
    struct http_client *client = g_new0(struct http_client, 1);
    client->curl = curl_easy_init();
    if (!client->curl)
        g_error("out of memory");
    client->roots = options->roots;
    client->proxy =
        g_strdup(options->proxy || options->proxy_from_environment ? options->proxy : "");
    return client;
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    g_free(client->proxy);
    g_free(client);
}

void http_reply_free(struct http_reply *reply)
{
    if (!reply)
        return;
    g_string_free(reply->body, TRUE);
    g_hash_table_unref(reply->headers);
    g_free(reply);
}

static size_t on_body(char *data, size_t one G_GNUC_UNUSED, size_t size, void *context)
{
    struct transfer *transfer = context;
    size_t room = transfer->max_body - transfer->reply->body->len;
    g_string_append_len(transfer->reply->body, data, (gssize)MIN(size, room));
    transfer->overflowed = size > room;
    return transfer->overflowed ? 0 : size;
}

static size_t on_header(char *line, size_t one G_GNUC_UNUSED, size_t size, void *context)
{
    struct transfer *transfer = context;
    GHashTable *headers = transfer->reply->headers;
    if (size > strlen("HTTP/") && memcmp(line, "HTTP/", strlen("HTTP/")) == 0)
        wire_note_answer(transfer->wire, transfer->curl, transfer->request_size);
    const char *colon = memchr(line, ':', size);
    if (colon && g_hash_table_size(headers) < MAX_HEADERS) {
        char *value = g_strndup(colon + 1, line + size - colon - 1);
        g_hash_table_insert(headers, g_ascii_strdown(line, colon - line), g_strstrip(value));
    }
    return size;
}

static void set_client_options(struct http_client *client)
{
    CURL *curl = client->curl;
    *client->detail = '\0';
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->detail);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "hookfleet/" HOOKFLEET_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROXY, client->proxy);
    if (client->proxy)
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
    trust_apply(client->roots, curl);
}

static void set_call_options(CURL *curl, const struct http_call *call, struct transfer *transfer)
{
    curl_easy_setopt(curl, CURLOPT_URL, call->url);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                     (long)(call->timeout ? call->timeout : DEFAULT_TIMEOUT_MS));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    if (call->body.data || g_strcmp0(call->method, "POST") == 0) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body.data ? call->body.data : "");
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
}

static CURLcode perform(struct http_client *client, const struct http_call *call,
                        struct transfer *transfer)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    for (const char *const *line = call->headers; line && *line; line++)
        headers = curl_slist_append(headers, *line);
    set_client_options(client);
    set_call_options(client->curl, call, transfer);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);

    transfer->wire = wire_new(WIRE_OVERHEAD_BYTES + FRAMED_PER_BYTE * transfer->max_body);
    wire_enter(transfer->wire);
    CURLcode code = curl_easy_perform(client->curl);
    wire_leave();
    wire_free(transfer->wire);
    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    transfer->reply->status = (int)status;
    long sent = 0;
    curl_easy_getinfo(client->curl, CURLINFO_REQUEST_SIZE, &sent);
    if (call->kept_waiting)
        *call->kept_waiting = code == CURLE_OPERATION_TIMEDOUT && sent > 0;
    curl_easy_reset(client->curl); /* keeps the connections */
    curl_slist_free_all(headers);
    return code;
}

struct http_reply *http_client_call(struct http_client *client, const struct http_call *call,
                                    GError **error)
{
    for (const char *const *line = call->headers; line && *line; line++) {
        if (strpbrk(*line, "\r\n")) {
            error_report(error, ERROR_INVALID, "the header %.*s holds a line break",
                         (int)strcspn(*line, ":\r\n"), *line);
            return NULL;
        }
    }
    g_autoptr(http_reply_t) reply = g_new0(struct http_reply, 1);
    reply->body = g_string_new(NULL);
    reply->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct transfer transfer = {.curl = client->curl,
                                .request_size = call->body.size,
                                .reply = reply,
                                .max_body = call->max_body ? call->max_body : DEFAULT_MAX_BODY};

    CURLcode code = perform(client, call, &transfer);
    /* A write fails only once all that the server sent has been read: see wire.h. */
    if (code == CURLE_OK ||
        (reply->status >= 200 && (call->cut_long_body || code == CURLE_SEND_ERROR)))
        return g_steal_pointer(&reply);
    if (transfer.overflowed)
        error_report(error, ERROR_TOO_LARGE, "the answer is over the limit of %zu bytes",
                     transfer.max_body);
    else if (code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL)
        error_report(error, ERROR_INVALID, "the address is not an http or https URL");
    else
        error_report(error, ERROR_UNAVAILABLE, "%s",
                     *client->detail ? client->detail : curl_easy_strerror(code));
    return NULL;
}
