#include "common/base/digest.h"

#include <glib.h>
#include <openssl/evp.h>

struct digest digest_of(struct span bytes)
{
    /* Looking the algorithm up costs more than the hash, so do it once. */
    static EVP_MD *sha256;
    if (g_once_init_enter(&sha256))
        g_once_init_leave(&sha256, EVP_MD_fetch(NULL, "SHA256", NULL));

    struct digest digest;
    if (!EVP_Digest(bytes.data, bytes.size, digest.bytes, NULL, sha256, NULL))
        g_error("SHA-256 failed");
    return digest;
}
