#include "common/crypto/signing_key.h"

#include "common/base/text.h"
#include "common/crypto/key.h"
#include "common/crypto/template.h"

#include <openssl/core_names.h>
#include <openssl/err.h>

#define ED25519_KEY_BYTES 32
#define NEW_SECRET_BYTES 32

/* For a whsec_ secret. Standard Webhooks stops at 64, but secrets from other senders go further. */
#define SECRET_MIN_BYTES 24
#define SECRET_MAX_BYTES 128

static const struct {
    const char *digest;
    size_t size;
} algorithms[] = {
    [HMAC_SHA256] = {"SHA256", 32},
    [HMAC_SHA1] = {"SHA1", 20},
    [HMAC_SHA512] = {"SHA512", 64},
};

size_t hmac_size(enum hmac_algorithm algorithm)
{
    return algorithms[algorithm].size;
}

static GBytes *decode_after(const char *prefix, const char *secret)
{
    return g_str_has_prefix(secret, prefix) ? key_from_base64(secret + strlen(prefix)) : NULL;
}

static char *encode_after(const char *prefix, const uint8_t *bytes, size_t size)
{
    g_autofree char *encoded = g_base64_encode(bytes, size);
    return g_strconcat(prefix, encoded, NULL);
}

static bool use_hmac(enum hmac_algorithm algorithm, struct span bytes, struct signing_key *key)
{
    EVP_MAC *mac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    crypto_require(mac != NULL);
    *key = (struct signing_key){.hmac = EVP_MAC_CTX_new(mac)};
    EVP_MAC_free(mac);
    char *digest = (char *)algorithms[algorithm].digest;
    OSSL_PARAM options[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, strlen(digest)),
                            OSSL_PARAM_END};
    crypto_require(EVP_MAC_init(key->hmac, (const uint8_t *)bytes.data, bytes.size, options));
    return true;
}

static bool use_verbatim(enum hmac_algorithm algorithm, const char *secret, struct signing_key *key,
                         GError **error)
{
    if (!name_check("", span_of_text(secret), NULL))
        return error_set(error, ERROR_INVALID,
                         "must be 1 to %d bytes of text with no control character", NAME_MAX_BYTES);
    return use_hmac(algorithm, span_of_text(secret), key);
}

static void public_half(const struct signing_key *key, uint8_t bytes[ED25519_KEY_BYTES])
{
    size_t size = ED25519_KEY_BYTES;
    crypto_require(EVP_PKEY_get_raw_public_key(key->ed25519, bytes, &size));
}

/* The key is its seed, which libsodium follows with the public half. */
static bool use_private_key(const char *secret, struct signing_key *key, GError **error)
{
    g_autoptr(GBytes) decoded = decode_after("whsk_", secret);
    struct span bytes = span_of_bytes(decoded);
    if (bytes.size != ED25519_KEY_BYTES && bytes.size != 2 * ED25519_KEY_BYTES)
        return error_set(error, ERROR_INVALID, "must be whsk_ and base64 of 32 or 64 bytes");
    *key = (struct signing_key){.ed25519 = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL,
                                                                        (const uint8_t *)bytes.data,
                                                                        ED25519_KEY_BYTES)};
    uint8_t public[ED25519_KEY_BYTES];
    public_half(key, public);
    if (memcmp(bytes.data + ED25519_KEY_BYTES, public, bytes.size - ED25519_KEY_BYTES) == 0)
        return true;
    signing_key_clear(key);
    return error_set(error, ERROR_INVALID, "has a public half that does not match its private one");
}

static bool use_public_key(const char *secret, struct signing_key *key, GError **error)
{
    g_autoptr(GBytes) decoded = decode_after("whpk_", secret);
    struct span bytes = span_of_bytes(decoded);
    if (bytes.size != ED25519_KEY_BYTES)
        return error_set(error, ERROR_INVALID, "must be whpk_ and base64 of 32 bytes");
    *key =
        (struct signing_key){.ed25519 = EVP_PKEY_new_raw_public_key(
                                 EVP_PKEY_ED25519, NULL, (const uint8_t *)bytes.data, bytes.size)};
    crypto_require(key->ed25519 != NULL);
    return true;
}

bool signing_key_for_sender(enum signature_scheme scheme, const char *secret,
                            struct signing_key *key, GError **error)
{
    if (scheme == SIGNATURE_HMAC)
        return use_verbatim(HMAC_SHA256, secret, key, error);
    if (scheme == SIGNATURE_ED25519)
        return use_private_key(secret, key, error);
    g_autoptr(GBytes) decoded = decode_after("whsec_", secret);
    struct span bytes = span_of_bytes(decoded);
    if (bytes.size < SECRET_MIN_BYTES || bytes.size > SECRET_MAX_BYTES)
        return error_set(error, ERROR_INVALID, "must be whsec_ and base64 of %d to %d bytes",
                         SECRET_MIN_BYTES, SECRET_MAX_BYTES);
    return use_hmac(HMAC_SHA256, bytes, key);
}

bool signing_key_for_receiver(enum signature_scheme scheme, enum hmac_algorithm algorithm,
                              const char *secret, struct signing_key *key, GError **error)
{
    if (scheme == SIGNATURE_HMAC)
        return use_verbatim(algorithm, secret, key, error);
    if (scheme == SIGNATURE_ED25519)
        return use_public_key(secret, key, error);
    /* A receiver has no say in how long another sender makes its secrets. */
    g_autoptr(GBytes) decoded = decode_after("whsec_", secret);
    if (!decoded)
        return error_set(error, ERROR_INVALID, "must be whsec_ and base64");
    return use_hmac(algorithm, span_of_bytes(decoded), key);
}

void signing_key_clear(struct signing_key *key)
{
    g_clear_pointer(&key->hmac, EVP_MAC_CTX_free);
    g_clear_pointer(&key->ed25519, EVP_PKEY_free);
}

static struct span content_next(const struct signed_content *content, const char **rest)
{
    struct span text;
    switch (template_next(rest, &text)) {
    case PIECE_ID:
        return span_of_text(content->id);
    case PIECE_TIMESTAMP:
        return span_of_text(content->timestamp);
    case PIECE_BODY:
        return content->body;
    default:
        return text;
    }
}

/* Returns the size of the digest. */
static size_t hmac_of(EVP_MAC_CTX *hmac, const struct signed_content *content,
                      uint8_t digest[EVP_MAX_MD_SIZE])
{
    /* With no key given, this starts again from the prepared one. */
    crypto_require(EVP_MAC_init(hmac, NULL, 0, NULL));
    for (const char *rest = content->layout; *rest;) {
        struct span piece = content_next(content, &rest);
        crypto_require(EVP_MAC_update(hmac, (const uint8_t *)piece.data, piece.size));
    }
    size_t size = 0;
    crypto_require(EVP_MAC_final(hmac, digest, &size, EVP_MAX_MD_SIZE));
    return size;
}

/* Ed25519 reads its message twice, so it cannot be fed in pieces. */
static GByteArray *content_join(const struct signed_content *content)
{
    GByteArray *whole = g_byte_array_new();
    for (const char *rest = content->layout; *rest;) {
        struct span piece = content_next(content, &rest);
        g_byte_array_append(whole, (const uint8_t *)piece.data, piece.size);
    }
    return whole;
}

size_t signing_key_sign(struct signing_key *key, const struct signed_content *content,
                        uint8_t signature[ED25519_SIGNATURE_BYTES])
{
    if (key->hmac)
        return hmac_of(key->hmac, content, signature);
    g_autoptr(GByteArray) whole = content_join(content);
    size_t size = ED25519_SIGNATURE_BYTES;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    crypto_require(EVP_DigestSignInit(context, NULL, NULL, NULL, key->ed25519));
    crypto_require(EVP_DigestSign(context, signature, &size, whole->data, whole->len));
    EVP_MD_CTX_free(context);
    return size;
}

static bool verify_hmac(const EVP_MAC_CTX *keyed, const struct signed_content *content,
                        const GPtrArray *signatures)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    EVP_MAC_CTX *hmac = EVP_MAC_CTX_dup(keyed);
    size_t size = hmac_of(hmac, content, digest);
    EVP_MAC_CTX_free(hmac);

    bool matched = false;
    for (guint i = 0; i < signatures->len; i++) {
        struct span given = span_of_bytes(signatures->pdata[i]);
        matched |= given.size == size && CRYPTO_memcmp(given.data, digest, size) == 0;
    }
    return matched;
}

bool signing_key_verify(const struct signing_key *key, const struct signed_content *content,
                        const GPtrArray *signatures)
{
    if (key->hmac)
        return verify_hmac(key->hmac, content, signatures);
    g_autoptr(GByteArray) whole = content_join(content);
    bool matched = false;
    for (guint i = 0; !matched && i < signatures->len; i++) {
        struct span given = span_of_bytes(signatures->pdata[i]);
        EVP_MD_CTX *context = EVP_MD_CTX_new();
        crypto_require(EVP_DigestVerifyInit(context, NULL, NULL, NULL, key->ed25519));
        matched = EVP_DigestVerify(context, (const uint8_t *)given.data, given.size, whole->data,
                                   whole->len) == 1;
        EVP_MD_CTX_free(context);
    }
    ERR_clear_error(); /* or this thread's next TLS call would take them for its own */
    return matched;
}

char *signature_secret_generate(enum signature_scheme scheme)
{
    uint8_t bytes[NEW_SECRET_BYTES];
    key_fill_random(bytes, sizeof bytes);
    return encode_after(scheme == SIGNATURE_ED25519 ? "whsk_" : "whsec_", bytes, sizeof bytes);
}

bool signature_secret_check(enum signature_scheme scheme, const char *secret, GError **error)
{
    struct signing_key key;
    if (!signing_key_for_sender(scheme, secret, &key, error))
        return false;
    signing_key_clear(&key);
    return true;
}

char *signature_secret_for_receiver(enum signature_scheme scheme, const char *secret)
{
    if (scheme != SIGNATURE_ED25519)
        return g_strdup(secret);
    struct signing_key key;
    if (!use_private_key(secret, &key, NULL))
        return NULL;
    uint8_t public[ED25519_KEY_BYTES];
    public_half(&key, public);
    signing_key_clear(&key);
    return encode_after("whpk_", public, sizeof public);
}
