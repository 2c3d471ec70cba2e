#include "dispatcher/http/tls_log.h"

#include <glib.h>
#include <openssl/ssl.h>

void tls_log_unref(struct tls_log *log)
{
    g_rc_box_release(log);
}

static void on_connection_freed(void *tls G_GNUC_UNUSED, void *log,
                                CRYPTO_EX_DATA *all G_GNUC_UNUSED, int slot G_GNUC_UNUSED,
                                long number G_GNUC_UNUSED, void *pointer G_GNUC_UNUSED)
{
    if (log)
        tls_log_unref(log);
}

static int log_slot(void)
{
    static int slot = -1; /* a process has one dispatcher */
    if (slot < 0)
        slot = SSL_get_ex_new_index(0, NULL, NULL, NULL, on_connection_freed);
    return slot;
}

static void on_event(const SSL *tls, int event, int value)
{
    struct tls_log *log = SSL_get_ex_data(tls, log_slot());
    if (SSL_get_state(tls) == TLS_ST_CR_SESSION_TICKET)
        log->awaits_verdict = false;
    if (!(event & SSL_CB_ALERT) || value >> 8 != SSL3_AL_FATAL)
        return;
    bool is_ours = event & SSL_CB_WRITE;
    int alert = value & 0xff;
    if (is_ours && alert == SSL_AD_DECODE_ERROR)
        return; /* what OpenSSL says to a connection that was merely closed */
    log->alert = alert;
    log->alert_is_ours = is_ours;
}

struct tls_log *tls_log_of(CURL *easy)
{
    struct curl_tlssessioninfo *session = NULL;
    curl_easy_getinfo(easy, CURLINFO_TLS_SSL_PTR, &session);
    SSL *tls = session ? session->internals : NULL;
    if (!tls)
        return NULL;
    struct tls_log *log = SSL_get_ex_data(tls, log_slot());
    if (log) {
        log->awaits_verdict = false; /* it has carried an answer */
        return g_rc_box_acquire(log);
    }
    log = g_rc_box_new0(struct tls_log);
    /* Only a request for a certificate tells a client which signatures its server takes. */
    log->awaits_verdict = SSL_version(tls) >= TLS1_3_VERSION &&
                          SSL_get_sigalgs(tls, -1, NULL, NULL, NULL, NULL, NULL) > 0;
    if (!SSL_set_ex_data(tls, log_slot(), log))
        g_error("out of memory");
    SSL_set_info_callback(tls, on_event);
    return g_rc_box_acquire(log);
}
