/* Verifies one sender's signatures, in constant time. Safe from any thread. No I/O: time is an
 * argument. */
#pragma once

#include "common/crypto/signature.h"

enum verdict {
    VERDICT_AUTHENTIC,
    VERDICT_UNSIGNED, /* a header is missing or malformed */
    VERDICT_WRONG_KEY,
    VERDICT_STALE, /* rightly signed, but more than five minutes from `now` */
};

/* How a sender signs. Other senders vary in more ways than hookfleet's own options do. */
struct signature_layout {
    /* Checked, and with nothing left to a default. `timestamp_header` is NULL if the time is to be
     * read from the signature's header alone. */
    struct signature_options options;
    const char *id_header; /* what {id} stands for */
    enum hmac_algorithm algorithm;
};

/* As hookfleet signs with these options. It borrows their texts. */
struct signature_layout signature_layout_of(const struct signature_options *options);

struct verifier;

/* `secrets` is NULL-terminated, and any of them may match; `ed25519` takes whpk_ keys. Both copy
 * what they need. */
struct verifier *verifier_new(const struct signature_options *options, const char *const *secrets,
                              GError **error);
struct verifier *verifier_for_layout(const struct signature_layout *layout,
                                     const char *const *secrets, GError **error);
void verifier_free(struct verifier *verifier);

/* Gives a request header's value, or NULL. */
typedef const char *(*header_getter)(void *context, const char *name);

/* A verdict, and what led to it. */
struct verification {
    enum verdict verdict;
    const char *header; /* if unsigned: the one that lacks something. It belongs to the verifier */
    const char *lacks;  /* if unsigned: "signature", "timestamp" or "id" */
    size_t secret;      /* if authentic or stale: which one matched, from 1 */
    int64_t age;        /* if stale: how long before `now` it was signed, or after if negative */
};

struct verification verifier_examine(const struct verifier *verifier, int64_t now, struct span body,
                                     header_getter header, void *context);

static inline enum verdict verifier_check(const struct verifier *verifier, int64_t now,
                                          struct span body, header_getter header, void *context)
{
    return verifier_examine(verifier, now, body, header, context).verdict;
}

/* The header whose value the signature covers as the id, so that it can be trusted; or NULL. */
const char *verifier_id_header(const struct verifier *verifier);
