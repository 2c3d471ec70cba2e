/* Signing requests, in the three schemes; verifier.h checks them. No I/O: time is an argument. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <stdint.h>

#define SIGNATURE_PREFIX "webhook"
#define SIGNATURE_ID_HEADER "webhook-id"

enum signature_scheme {
    SIGNATURE_STANDARD,
    SIGNATURE_ED25519,
    SIGNATURE_HMAC
};

/* hookfleet signs with the first. The others are for verifying other senders. */
enum hmac_algorithm {
    HMAC_SHA256,
    HMAC_SHA1,
    HMAC_SHA512
};

/* The texts are borrowed, apply to `hmac` alone, and take their defaults when NULL. */
struct signature_options {
    enum signature_scheme scheme;
    const char *signed_content;
    const char *signature_format;
    const char *signature_header;
    const char *timestamp_header;

    /* Each takes the place of `webhook` in the names of the scheme's own headers, which for `hmac`
     * is only the id's. NULL stands for that word alone. Only the signer reads this. */
    char **header_prefixes;
};

MUST_CHECK bool signature_scheme_parse(const char *name, enum signature_scheme *scheme);
const char *signature_scheme_name(enum signature_scheme scheme);

/* The options with each default filled in. */
struct signature_options signature_options_complete(struct signature_options options);

/* What the scheme really signs and sends. For `standard` and `ed25519` that is fixed. */
struct signature_options signature_options_in_effect(const struct signature_options *options);

/* An error starts with the option's name as the API spells it. */
MUST_CHECK bool signature_options_check(const struct signature_options *options, GError **error);

/* Whether a webhook may set a header of this name: it is well formed, and is not one that frames
 * the request. An error reads on from the name of the field that holds it. */
MUST_CHECK bool header_name_check(const char *name, GError **error);

/* The options' prefixes, which end with NULL. */
const char *const *signature_prefixes(const struct signature_options *options);

/* Whether signing with these options sets a header of this name. */
bool signature_sets_header(const struct signature_options *options, const char *name);

/* A new secret: whsec_ for `standard` and `hmac`, whsk_ for `ed25519`. The caller frees it. */
char *signature_secret_generate(enum signature_scheme scheme);

/* Whether a secret from elsewhere can sign in this scheme. An error reads on from "secret". */
MUST_CHECK bool signature_secret_check(enum signature_scheme scheme, const char *secret,
                                       GError **error);

/* What a receiver needs: the whpk_ key for `ed25519`, else the secret. The caller frees it. */
char *signature_secret_for_receiver(enum signature_scheme scheme, const char *secret);

/* Signs for one webhook, with its keys prepared once. For one thread at a time. */
struct signer;

/* `previous` is NULL, or the secret being rotated out until `rotation_ends_at`: until then
 * `standard` and `ed25519` sign with both, and `hmac` with `previous` alone. Copies what it needs.
 */
struct signer *signer_new(const struct signature_options *options, const char *secret,
                          const char *previous, int64_t rotation_ends_at, GError **error);
void signer_free(struct signer *signer);

/* Calls `add` with each header line ("name: value"), the id's among them. */
void signer_sign(struct signer *signer, const char *event_id, int64_t now, struct span body,
                 void (*add)(void *context, const char *line), void *context);
