#include "common/crypto/key.h"

#include <openssl/err.h>
#include <openssl/rand.h>

#define BASE64_DIGITS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/"

struct key {
    size_t size;
    uint8_t bytes[];
};

static void key_wipe(void *data)
{
    struct key *key = data;
    explicit_bzero(key->bytes, key->size);
    g_free(key);
}

GBytes *key_new(size_t size, uint8_t **bytes)
{
    struct key *key = g_malloc0(sizeof *key + size);
    key->size = size;
    *bytes = key->bytes;
    return g_bytes_new_with_free_func(key->bytes, size, key_wipe, key);
}

GBytes *key_from_base64(const char *text)
{
    /* GLib's decoder skips whatever it does not know, so the form is checked here. */
    size_t digits = strspn(text, BASE64_DIGITS);
    const char *padding = &"==="[(digits + 3) % 4];
    if (digits == 0 || digits % 4 == 1 || (text[digits] && strcmp(text + digits, padding) != 0))
        return NULL;

    g_autofree char *padded = g_strconcat(text, text[digits] ? "" : padding, NULL);
    size_t length = strlen(padded);
    gsize size = 0;
    const guchar *decoded = g_base64_decode_inplace(padded, &size);
    uint8_t *bytes = NULL;
    GBytes *key = key_new(size, &bytes);
    memcpy(bytes, decoded, size);
    explicit_bzero(padded, length);
    return key;
}

void key_fill_random(uint8_t *bytes, size_t size)
{
    crypto_require(RAND_bytes(bytes, (int)size));
}

void crypto_require(int result)
{
    if (result != 1)
        g_error("OpenSSL failed: %s", ERR_error_string(ERR_get_error(), NULL));
}
