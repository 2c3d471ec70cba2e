#include "dispatcher/http/failure.h"

#include "common/rules/names.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#define PROXY_WANTS_LOGIN 407

/* Some servers close without an alert. */
static bool lacked_certificate(const struct failure *failure)
{
    return failure->tls.awaits_verdict && !failure->has_heard &&
           failure->code != CURLE_OPERATION_TIMEDOUT;
}

static bool is_tls(const struct failure *failure)
{
    switch (failure->code) {
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CIPHER:
    case CURLE_SSL_ISSUER_ERROR:
    case CURLE_SSL_CLIENTCERT:
        return true;
    default:
        return failure->tls.alert || lacked_certificate(failure);
    }
}

static bool is_ours(const struct failure *failure)
{
    if (failure->sends > 0)
        return false;
    if (failure->code == CURLE_OUT_OF_MEMORY ||
        (failure->socket_errno && failure->socket_errno != EAFNOSUPPORT))
        return true;
    if (!failure->has_proxy)
        return failure->out_of_ports;
    /* A proxy that was asked and keeps silent may itself be waiting for the endpoint. */
    bool is_waiting = failure->code == CURLE_OPERATION_TIMEDOUT && failure->proxy_was_asked;
    return failure->proxy_answer == PROXY_WANTS_LOGIN ||
           (failure->proxy_answer == 0 && !is_waiting);
}

bool failure_is_miss(const struct failure *failure)
{
    return failure->sends == 0 && !is_tls(failure) && !is_ours(failure);
}

static const char *alert_name(int alert)
{
    const char *name =
        ERR_reason_error_string(ERR_PACK(ERR_LIB_SSL, 0, SSL_AD_REASON_OFFSET + alert));
    return name ? name : "an unknown alert";
}

static const char *cause_of(const struct failure *failure)
{
    if (failure->tls.alert)
        return alert_name(failure->tls.alert);
    if (lacked_certificate(failure))
        return failure->has_certificate
                   ? "the server asked for a client certificate, and closed when it got this one"
                   : "the server asked for a client certificate, and closed when it got none";
    if (failure->code == CURLE_OK || failure->overran)
        return "the answer had no final status line";
    if (failure->sends > 1)
        return "the connection was closed before an answer came";
    if (failure->socket_errno)
        return g_strerror(failure->socket_errno);
    return *failure->message ? failure->message : curl_easy_strerror(failure->code);
}

struct response failure_explain(const struct failure *failure, GString *detail)
{
    struct response response = {.timed_out = failure->code == CURLE_OPERATION_TIMEDOUT,
                                .our_fault = is_ours(failure)};
    response.error = response.timed_out ? ATTEMPT_ERROR(TIMEOUT)
                     : is_tls(failure)  ? ATTEMPT_ERROR(TLS)
                                        : ATTEMPT_ERROR(NETWORK);
    /* libcurl names the proxy only by its address, which reads like an endpoint's. */
    bool blames_proxy = failure->has_proxy && (response.our_fault || failure->proxy_answer >= 300);
    g_string_assign(detail, blames_proxy ? "no tunnel through the proxy: " : "");
    if (failure->tls.alert)
        g_string_append(detail, failure->tls.alert_is_ours ? "the server broke the rules of TLS: "
                                                           : "the server refused TLS: ");
    response.detail = g_string_append(detail, cause_of(failure))->str;
    return response;
}
