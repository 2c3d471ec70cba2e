/* Encrypts secrets at rest with AES-256-GCM, under the keys in SECRET_KEY. Safe from any thread. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

struct vault;

/* Reads a comma list of base64 keys of 32 bytes, newest first. */
struct vault *vault_parse(const char *keys, GError **error);
void vault_free(struct vault *vault);

/* Encrypts with the newest key. `owner` is bound in, so a value opens only in the row it was made
 * for. The caller frees the result. */
GBytes *vault_seal(const struct vault *vault, struct span owner, struct span plain);

/* Decrypts with whichever key sealed it. The result is wiped when the caller frees it. */
GBytes *vault_open(const struct vault *vault, struct span owner, struct span sealed,
                   GError **error);

/* Whether the newest key sealed it. */
bool vault_is_current(const struct vault *vault, struct span sealed);
