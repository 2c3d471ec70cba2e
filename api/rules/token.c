#include "api/rules/token.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

char *token_generate(const char *prefix)
{
    unsigned char entropy[24];
    if (RAND_bytes(entropy, sizeof entropy) != 1)
        g_error("the random number generator failed");
    GString *token = g_string_new(prefix);
    for (size_t i = 0; i < sizeof entropy; i++)
        g_string_append_printf(token, "%02x", entropy[i]);
    return g_string_free(token, FALSE);
}

const char *token_hint(const char *token)
{
    return token + strlen(token) - 4;
}

const char *token_of_header(const char *authorization)
{
    const size_t scheme = strlen("Bearer ");
    if (!authorization || g_ascii_strncasecmp(authorization, "Bearer ", scheme) != 0)
        return NULL;
    return authorization + scheme + strspn(authorization + scheme, " ");
}

bool token_equal(const char *a, const char *b)
{
    struct digest left = digest_of(span_of_text(a));
    struct digest right = digest_of(span_of_text(b));
    return CRYPTO_memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}
