/* A sealed value is a header, the ciphertext and GCM's tag. The header and the owner are
 * authenticated with it. Databases hold this layout: a change needs a new format number. */
#include "common/crypto/vault.h"

#include "common/crypto/key.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#define FORMAT 1
#define KEY_BYTES 32
#define FINGERPRINT_BYTES 8
#define NONCE_BYTES 12
#define TAG_BYTES 16

struct header {
    uint8_t format;
    uint8_t fingerprint[FINGERPRINT_BYTES];
    uint8_t nonce[NONCE_BYTES];
};

struct vault_key {
    uint8_t bytes[KEY_BYTES];
    uint8_t fingerprint[FINGERPRINT_BYTES];
};

struct vault {
    size_t count;
    struct vault_key keys[];
};

static bool vault_key_parse(const char *text, struct vault_key *key)
{
    static const unsigned char label[] = "hookfleet key fingerprint";
    g_autoptr(GBytes) bytes = key_from_base64(text);
    if (!bytes || g_bytes_get_size(bytes) != KEY_BYTES)
        return false;
    memcpy(key->bytes, g_bytes_get_data(bytes, NULL), KEY_BYTES);

    uint8_t digest[EVP_MAX_MD_SIZE];
    crypto_require(
        HMAC(EVP_sha256(), key->bytes, KEY_BYTES, label, sizeof label - 1, digest, NULL) != NULL);
    memcpy(key->fingerprint, digest, FINGERPRINT_BYTES);
    return true;
}

struct vault *vault_parse(const char *keys, GError **error)
{
    g_auto(GStrv) texts = g_strsplit(keys, ",", -1);
    size_t count = MAX(g_strv_length(texts), 1);
    struct vault *vault = g_malloc0(sizeof *vault + count * sizeof *vault->keys);
    vault->count = count;
    for (size_t i = 0; i < count; i++) {
        if (!texts[i] || !vault_key_parse(g_strstrip(texts[i]), &vault->keys[i])) {
            error_report(error, ERROR_INVALID,
                         "key %zu is not base64 of 32 bytes; `openssl rand -base64 32` makes one",
                         i + 1);
            vault_free(vault);
            return NULL;
        }
    }
    return vault;
}

void vault_free(struct vault *vault)
{
    if (vault)
        explicit_bzero(vault->keys, vault->count * sizeof *vault->keys);
    g_free(vault);
}

/* Runs GCM over `in`, writing as many bytes to `out`. Writes `tag` when sealing, else checks it. */
static bool run_cipher(bool sealing, const struct vault_key *key, const struct header *header,
                       struct span owner, struct span in, uint8_t *out, uint8_t *tag)
{
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int size = 0;
    bool ok =
        EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), NULL, key->bytes, header->nonce, sealing) &&
        EVP_CipherUpdate(cipher, NULL, &size, (const uint8_t *)header, sizeof *header) &&
        EVP_CipherUpdate(cipher, NULL, &size, (const uint8_t *)owner.data, (int)owner.size) &&
        EVP_CipherUpdate(cipher, out, &size, (const uint8_t *)in.data, (int)in.size) &&
        (sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, tag)) &&
        EVP_CipherFinal_ex(cipher, out + in.size, &size) &&
        (!sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag));
    EVP_CIPHER_CTX_free(cipher);
    return ok;
}

GBytes *vault_seal(const struct vault *vault, struct span owner, struct span plain)
{
    struct header header = {.format = FORMAT};
    memcpy(header.fingerprint, vault->keys[0].fingerprint, FINGERPRINT_BYTES);
    key_fill_random(header.nonce, NONCE_BYTES);

    size_t size = sizeof header + plain.size + TAG_BYTES;
    uint8_t *sealed = g_malloc(size);
    memcpy(sealed, &header, sizeof header);
    crypto_require(run_cipher(true, &vault->keys[0], &header, owner, plain, sealed + sizeof header,
                              sealed + size - TAG_BYTES));
    return g_bytes_new_take(sealed, size);
}

static const struct vault_key *find_key(const struct vault *vault, struct span sealed,
                                        GError **error)
{
    const struct header *header = (const struct header *)sealed.data;
    if (sealed.size < sizeof *header + TAG_BYTES || header->format != FORMAT) {
        error_report(error, ERROR_INTERNAL,
                     "the secret is damaged, or was encrypted by a newer hookfleet");
        return NULL;
    }
    for (size_t i = 0; i < vault->count; i++) {
        if (memcmp(vault->keys[i].fingerprint, header->fingerprint, FINGERPRINT_BYTES) == 0)
            return &vault->keys[i];
    }
    error_report(error, ERROR_INTERNAL,
                 "the secret was encrypted with a key that is not in HOOKFLEET_SECRET_KEY");
    return NULL;
}

GBytes *vault_open(const struct vault *vault, struct span owner, struct span sealed, GError **error)
{
    const struct vault_key *key = find_key(vault, sealed, error);
    if (!key)
        return NULL;
    const struct header *header = (const struct header *)sealed.data;
    struct span ciphertext = span_of(header + 1, sealed.size - sizeof *header - TAG_BYTES);
    uint8_t tag[TAG_BYTES];
    memcpy(tag, ciphertext.data + ciphertext.size, TAG_BYTES);

    uint8_t *bytes = NULL;
    g_autoptr(GBytes) plain = key_new(ciphertext.size, &bytes);
    if (!run_cipher(false, key, header, owner, ciphertext, bytes, tag)) {
        error_report(error, ERROR_INTERNAL, "the secret is damaged, or belongs to another row");
        return NULL;
    }
    return g_steal_pointer(&plain);
}

bool vault_is_current(const struct vault *vault, struct span sealed)
{
    return find_key(vault, sealed, NULL) == &vault->keys[0];
}
