#include "dispatcher/http/exchange.h"

#include "dispatcher/http/attribute_headers.h"
#include "dispatcher/http/failure.h"

#include <poll.h>
#include <unistd.h>

/* An answer is read to its end so that the connection can be used again, but only this far. */
#define MAX_RESPONSE_BYTES ((size_t)64 * 1024)

struct exchange {
    struct outbound *outbound;
    void *owner;
    CURL *easy;
    struct post post;
    bool has_own_tls; /* the handle holds a webhook's */

    GString *lines;  /* the request's own headers, each ended by a NUL */
    GArray *headers; /* of struct curl_slist, one for each line */
    size_t body_size;
    struct ip_address address;
    char route[INET6_ADDRSTRLEN + 16];
    struct curl_slist routes;

    int64_t deadline;
    bool is_late; /* it passed before the request was sent */
    unsigned sends;
    int socket_errno;
    struct tls_log *tls; /* or NULL */
    size_t received;
    GString *text; /* the start of the answer's body, or else why there was no answer */
    char message[CURL_ERROR_SIZE];
};

static long info(const struct exchange *exchange, CURLINFO what)
{
    long number = 0;
    curl_easy_getinfo(exchange->easy, what, &number);
    return number;
}

static size_t on_header(char *data G_GNUC_UNUSED, size_t one G_GNUC_UNUSED, size_t size, void *self)
{
    struct exchange *exchange = self;
    if (exchange->received == 0 && exchange->sends > 0)
        wire_note_answer(exchange->outbound->wire, exchange->easy, exchange->body_size);
    exchange->received += size;
    return exchange->received <= MAX_RESPONSE_BYTES ? size : 0;
}

static size_t on_body(char *data, size_t one, size_t size, void *self)
{
    struct exchange *exchange = self;
    size_t wanted = exchange->post.form ? MAX_RESPONSE_BYTES : SNIPPET_BYTES + MASK_LOOKAHEAD;
    g_string_append_len(exchange->text, data, (gssize)MIN(size, wanted - exchange->text->len));
    return on_header(data, one, size, self);
}

/* Current libcurl reuses a connection unchecked if it was alive within the last second. Shutting
 * one that the endpoint has closed makes the send fail with nothing written, and libcurl connect
 * anew. Older versions give no socket here, but check every time. */
static bool shut_if_stale(struct exchange *exchange)
{
    struct pollfd kept = {.fd = CURL_SOCKET_BAD, .events = POLLRDHUP};
    curl_easy_getinfo(exchange->easy, CURLINFO_ACTIVESOCKET, &kept.fd);
    if (info(exchange, CURLINFO_NUM_CONNECTS) > 0 || kept.fd == CURL_SOCKET_BAD ||
        poll(&kept, 1, 0) <= 0)
        return false;
    wire_cut(exchange->outbound->wire, kept.fd);
    curl_easy_setopt(exchange->easy, CURLOPT_FRESH_CONNECT, 1L); /* the others may be stale too */
    return true;
}

static bool is_aim(const struct exchange *exchange, const struct ip_address *address)
{
    return memcmp(address, &exchange->address, sizeof *address) == 0;
}

/* When a reused connection dies unanswered, libcurl sends the request again without saying so. The
 * endpoint may have acted on the first, so the second must be an attempt of its own. */
static int on_send(void *self, char *remote, char *local G_GNUC_UNUSED,
                   int remote_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    struct exchange *exchange = self;
    /* A connection that outlived its name's address makes this request its last. */
    struct ip_address address;
    if (!exchange->outbound->proxy && !(ip_parse(remote, &address) && is_aim(exchange, &address)))
        curl_easy_setopt(exchange->easy, CURLOPT_FORBID_REUSE, 1L);
    /* libcurl's timer starts only with the transfer, so it misses a freeze before that. */
    exchange->is_late = clock_steady() > exchange->deadline;
    if (exchange->is_late)
        return CURL_PREREQFUNC_ABORT;
    if (exchange->sends == 0 && shut_if_stale(exchange))
        return CURL_PREREQFUNC_OK;
    if (++exchange->sends > 1)
        return CURL_PREREQFUNC_ABORT;
    exchange->received = 0; /* a proxy's headers are not the answer's */
    if (g_str_has_prefix(exchange->post.endpoint->url->text, "https:"))
        exchange->tls = tls_log_of(exchange->easy);
    wire_note_request(exchange->outbound->wire);
    return CURL_PREREQFUNC_OK;
}

static curl_socket_t on_open(void *self, curlsocktype purpose G_GNUC_UNUSED,
                             struct curl_sockaddr *to)
{
    struct exchange *exchange = self;
    struct outbound *outbound = exchange->outbound;
    if (exchange->sends > 0) {
        exchange->sends++; /* see on_send() */
        return CURL_SOCKET_BAD;
    }
    /* The resolver has applied the guard. This holds libcurl to it, however it reads the URL. */
    struct ip_address address;
    if (!outbound->proxy && !(ip_from_socket(&to->addr, &address) && is_aim(exchange, &address))) {
        exchange->socket_errno = EAGAIN;
        return CURL_SOCKET_BAD;
    }
    int fd = socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
    exchange->socket_errno = fd < 0 ? errno : 0;
    if (fd >= 0) {
        outbound->sockets++;
        wire_note_socket(outbound->wire, fd);
    }
    return fd;
}

static int on_close(void *outbound, curl_socket_t fd)
{
    ((struct outbound *)outbound)->sockets--;
    return close(fd);
}

/* Called for an https proxy too, which no webhook's roots may vouch for. libcurl has put those in
 * the endpoint's context already. */
static CURLcode on_tls_context(CURL *easy G_GNUC_UNUSED, void *context, void *self)
{
    const struct exchange *exchange = self;
    const struct client_tls *tls = exchange->post.endpoint->tls;
    bool is_proxy =
        exchange->outbound->proxy && info(exchange, CURLINFO_HTTP_CONNECTCODE) / 100 != 2;
    enum trust_share share = is_proxy || !tls || !tls->roots ? TRUST_ALONE
                             : tls->trusts_others            ? TRUST_BESIDE
                                                             : TRUST_NOT;
    return trust_install(exchange->outbound->roots, share, context);
}

static CURL *easy_new(struct exchange *exchange)
{
    const struct outbound *outbound = exchange->outbound;
    CURL *easy = curl_easy_init();
    if (!easy)
        g_error("libcurl could not make a handle");
    curl_easy_setopt(easy, CURLOPT_PRIVATE, exchange->owner);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->message);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    /* HTTP/2 in libcurl 7.88 can report an aborted stream as a success. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "hookfleet/" HOOKFLEET_VERSION);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 4096L);
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, 16384L);
    /* The empty texts keep the environment's proxy variables out. */
    curl_easy_setopt(easy, CURLOPT_PROXY, outbound->proxy ? outbound->proxy : "");
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, (long)(outbound->proxy != NULL));
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* never wait for a lookup of the proxy */
    trust_apply(outbound->roots, easy);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_tls_context);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, exchange);

    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_send);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, outbound);
    return easy;
}

struct exchange *exchange_new(struct outbound *outbound, void *owner)
{
    struct exchange *exchange = g_new(struct exchange, 1);
    *exchange = (struct exchange){.outbound = outbound,
                                  .owner = owner,
                                  .lines = g_string_new(NULL),
                                  .headers = g_array_new(FALSE, FALSE, sizeof(struct curl_slist)),
                                  .routes.data = exchange->route,
                                  .text = g_string_new(NULL)};
    return exchange;
}

void exchange_free(struct exchange *exchange)
{
    curl_easy_cleanup(exchange->easy);
    g_clear_pointer(&exchange->tls, tls_log_unref);
    g_string_free(exchange->lines, TRUE);
    g_array_unref(exchange->headers);
    g_string_free(exchange->text, TRUE);
    g_free(exchange);
}

static void add_line(void *lines, const char *line)
{
    g_string_append_len(lines, line, (gssize)strlen(line) + 1);
}

static struct curl_slist *link_headers(struct exchange *exchange)
{
    GArray *headers = g_array_set_size(exchange->headers, 0);
    char *end = exchange->lines->str + exchange->lines->len;
    for (char *line = exchange->lines->str; line < end; line += strlen(line) + 1)
        g_array_append_vals(headers, &(struct curl_slist){line, exchange->post.endpoint->headers},
                            1);
    struct curl_slist *nodes = &g_array_index(headers, struct curl_slist, 0);
    for (guint i = 1; i < headers->len; i++)
        nodes[i - 1].next = &nodes[i];
    return nodes;
}

static struct span write_headers(GString *lines, const struct post *post, int64_t now)
{
    const delivery_t *delivery = post->delivery;
    g_string_assign(lines, "Content-Type: ");
    add_line(lines, delivery ? delivery->content_type : "application/x-www-form-urlencoded");
    if (post->authorization)
        add_line(lines, post->authorization);
    if (!delivery)
        return span_of_text(post->form);
    struct span body = span_of_binary(delivery->body);
    signer_sign(post->endpoint->signer, delivery->event_id, now, body, add_line, lines);
    attribute_headers_add(post->endpoint, delivery->attributes, add_line, lines);
    trace_headers_add(post->endpoint, delivery, add_line, lines);
    return body;
}

void exchange_prepare(struct exchange *exchange, const struct post *post, int64_t now)
{
    /* libcurl's count of silent repeats would carry over to the next transfer. */
    if (exchange->sends > 1)
        g_clear_pointer(&exchange->easy, curl_easy_cleanup);
    if (!exchange->easy)
        exchange->easy = easy_new(exchange);
    const struct endpoint *endpoint = post->endpoint;
    exchange->post = *post;
    if (endpoint->tls || exchange->has_own_tls)
        client_tls_apply(endpoint->tls, exchange->easy);
    exchange->has_own_tls = endpoint->tls != NULL;

    struct span body = write_headers(exchange->lines, post, now);
    curl_easy_setopt(exchange->easy, CURLOPT_HTTPHEADER, link_headers(exchange));
    exchange->body_size = body.size;
    curl_easy_setopt(exchange->easy, CURLOPT_URL, endpoint->url->text);
    curl_easy_setopt(exchange->easy, CURLOPT_POSTFIELDSIZE, (long)body.size);
    curl_easy_setopt(exchange->easy, CURLOPT_POSTFIELDS, body.data);
}

/* libcurl files connections under CURLOPT_CONNECT_TO's address, and checks each one there for every
 * request. Hosts often share an address, so that option is kept for tunnels. */
static void pin(struct exchange *exchange, const struct ip_address *address)
{
    if (!address) {
        g_assert(exchange->outbound->proxy);
        curl_easy_setopt(exchange->easy, CURLOPT_CONNECT_TO, NULL);
        return;
    }
    exchange->address = *address;
    const char *open = ip_is_v4(address) ? "" : "[";
    const char *shut = ip_is_v4(address) ? "" : "]";
    struct ip_text ip = ip_format(address);
    if (exchange->outbound->proxy) {
        g_snprintf(exchange->route, sizeof exchange->route, "::%s%s%s:", open, ip.text, shut);
        curl_easy_setopt(exchange->easy, CURLOPT_CONNECT_TO, &exchange->routes);
    } else {
        g_snprintf(exchange->route, sizeof exchange->route, "*:%d:%s%s%s",
                   exchange->post.endpoint->url->port, open, ip.text, shut);
        curl_easy_setopt(exchange->easy, CURLOPT_RESOLVE, &exchange->routes);
    }
}

CURL *exchange_aim(struct exchange *exchange, const struct ip_address *address, int64_t timeout,
                   int64_t connect_timeout)
{
    pin(exchange, address);
    exchange->deadline = clock_steady() + timeout;
    exchange->is_late = false;
    exchange->sends = 0;
    exchange->socket_errno = 0;
    g_clear_pointer(&exchange->tls, tls_log_unref);
    exchange->received = 0;
    g_string_truncate(exchange->text, 0);

    const struct outbound *outbound = exchange->outbound;
    curl_easy_setopt(exchange->easy, CURLOPT_TIMEOUT_MS, (long)MAX(timeout, 1));
    curl_easy_setopt(exchange->easy, CURLOPT_CONNECTTIMEOUT_MS, (long)connect_timeout);
    curl_easy_setopt(exchange->easy, CURLOPT_FRESH_CONNECT, 0L);
    curl_easy_setopt(exchange->easy, CURLOPT_FORBID_REUSE,
                     (long)(outbound->sockets > outbound->max_sockets));
    return exchange->easy;
}

static struct failure failure_of(const struct exchange *exchange, CURLcode code)
{
    const struct client_tls *tls = exchange->post.endpoint->tls;
    long os_errno = info(exchange, CURLINFO_OS_ERRNO);
    return (struct failure){
        .code = exchange->is_late ? CURLE_OPERATION_TIMEDOUT : code,
        .message =
            exchange->is_late ? "the time was up before it could be sent" : exchange->message,
        .sends = exchange->sends,
        .socket_errno = exchange->socket_errno,
        .out_of_ports = code == CURLE_COULDNT_CONNECT && ip_is_v4(&exchange->address) &&
                        os_errno == EADDRNOTAVAIL,
        .overran = exchange->received > MAX_RESPONSE_BYTES ||
                   (code == CURLE_RECV_ERROR && os_errno == WIRE_OVERRUN),
        .has_heard = exchange->received > 0,
        .tls = exchange->tls ? *exchange->tls : (struct tls_log){0},
        .has_certificate = tls && tls->certificate,
        .has_proxy = exchange->outbound->proxy != NULL,
        .proxy_was_asked = info(exchange, CURLINFO_REQUEST_SIZE) > 0,
        .proxy_answer = info(exchange, CURLINFO_HTTP_CONNECTCODE),
    };
}

bool exchange_missed(const struct exchange *exchange, CURLcode code)
{
    struct failure failure = failure_of(exchange, code);
    return failure_is_miss(&failure);
}

static bool is_compressed(const struct exchange *exchange)
{
    struct curl_header *encoding = NULL;
    return exchange->text->len > 0 &&
           curl_easy_header(exchange->easy, "Content-Encoding", 0, CURLH_HEADER, -1, &encoding) ==
               CURLHE_OK &&
           mask_is_blind_to(encoding->value);
}

static void cut_snippet(struct exchange *exchange)
{
    g_string_truncate(exchange->text, SNIPPET_BYTES + MASK_LOOKAHEAD);
    if (exchange->post.mask)
        mask_blot(exchange->post.mask, exchange->text);
    mask_snippet(exchange->post.endpoint->mask, exchange->text,
                 is_compressed(exchange) ? 0 : SNIPPET_BYTES);
}

struct response exchange_response(struct exchange *exchange, CURLcode code)
{
    long status = exchange->sends == 1 ? info(exchange, CURLINFO_RESPONSE_CODE) : 0;
    if (status < 200) {
        struct failure failure = failure_of(exchange, code);
        return failure_explain(&failure, exchange->text);
    }
    struct response response = {.detail = "", .timed_out = code == CURLE_OPERATION_TIMEDOUT};
    curl_off_t seconds = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_RETRY_AFTER, &seconds);
    if (!exchange->post.form || status / 100 != 2)
        cut_snippet(exchange);
    response.http_status = (int)status;
    response.retry_after = CLAMP(seconds, 0, INT32_MAX) * SECOND_MS;
    response.snippet = span_of(exchange->text->str, exchange->text->len);
    return response;
}
