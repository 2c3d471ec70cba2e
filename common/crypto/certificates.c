#include "common/crypto/certificates.h"

#include "common/base/clock.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

/* A dispatcher signs each handshake on its one loop, and the time goes with the cube of this. */
#define MAX_KEY_BITS 4096

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

/* Without this, OpenSSL would ask on the terminal. */
static int give_no_password(char *password G_GNUC_UNUSED, int size G_GNUC_UNUSED,
                            int writes G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return -1;
}

static char *text_of(BIO *output)
{
    char *text = NULL;
    long size = BIO_get_mem_data(output, &text);
    return g_strndup(size > 0 ? text : "", (size_t)size);
}

certificates_t *certificates_read(const char *pem, GError **error)
{
    g_autoptr(BIO) input = BIO_new_mem_buf(pem, -1);
    g_autoptr(certificates_t) found = sk_X509_new_null();
    for (X509 *each; (each = PEM_read_bio_X509_AUX(input, NULL, give_no_password, NULL));)
        sk_X509_push(found, each);
    bool ended = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    if (!ended)
        error_report(error, ERROR_INVALID, "is damaged in certificate %d", sk_X509_num(found) + 1);
    else if (sk_X509_num(found) == 0)
        error_report(error, ERROR_INVALID,
                     "holds no PEM certificate, which has -----BEGIN CERTIFICATE----- on a line of "
                     "its own");
    else
        return g_steal_pointer(&found);
    return NULL;
}

char *certificates_write(const certificates_t *certificates)
{
    g_autoptr(BIO) output = BIO_new(BIO_s_mem());
    for (int i = 0; i < sk_X509_num(certificates); i++)
        PEM_write_bio_X509(output, sk_X509_value(certificates, i));
    return text_of(output);
}

void certificates_free(certificates_t *certificates)
{
    sk_X509_pop_free(certificates, X509_free);
}

int64_t certificate_expiry(const X509 *certificate)
{
    struct tm end = {0};
    return ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end) ? timegm(&end) * SECOND_MS : 0;
}

char *certificate_subject(const X509 *certificate)
{
    g_autoptr(BIO) output = BIO_new(BIO_s_mem());
    X509_NAME_print_ex(output, X509_get_subject_name(certificate), 0,
                       XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    g_autofree char *text = text_of(output);
    return g_utf8_make_valid(text, -1);
}

EVP_PKEY *private_key_read(const char *pem, GError **error)
{
    g_autoptr(BIO) input = BIO_new_mem_buf(pem, -1);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(input, NULL, give_no_password, NULL);
    ERR_clear_error();
    if (!key)
        error_report(error, ERROR_INVALID, "%s",
                     strstr(pem, "ENCRYPTED") ? "has a passphrase; `openssl pkey` removes it"
                                              : "holds no whole private key in PEM");
    return key;
}

char *private_key_write(const EVP_PKEY *key)
{
    g_autoptr(BIO) output = BIO_new(BIO_s_secmem());
    PEM_write_bio_PrivateKey(output, key, NULL, NULL, 0, NULL, NULL);
    return text_of(output);
}

static bool check_usable(const certificates_t *chain, EVP_PKEY *key, GError **error)
{
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_client_method());
    bool is_usable = SSL_CTX_use_certificate(context, sk_X509_value(chain, 0)) == 1 &&
                     SSL_CTX_use_PrivateKey(context, key) == 1;
    for (int i = 1; is_usable && i < sk_X509_num(chain); i++)
        is_usable = SSL_CTX_add1_chain_cert(context, sk_X509_value(chain, i)) == 1;
    const char *cause = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return is_usable || error_set(error, ERROR_INVALID, "TLS cannot use the certificate: %s",
                                  cause ? cause : "it is of an unknown kind");
}

bool certificates_match_key(certificates_t *chain, EVP_PKEY *key, GError **error)
{
    if (EVP_PKEY_get_bits(key) > MAX_KEY_BITS)
        return error_set(error, ERROR_INVALID, "key has more than %d bits", MAX_KEY_BITS);
    int place = 0;
    while (place < sk_X509_num(chain) && !X509_check_private_key(sk_X509_value(chain, place), key))
        place++;
    ERR_clear_error();
    if (place == sk_X509_num(chain))
        return error_set(error, ERROR_INVALID, "key does not match the certificate");
    sk_X509_unshift(chain, sk_X509_delete(chain, place));
    return check_usable(chain, key, error);
}
