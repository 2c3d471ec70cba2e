/* Finds the signatures and timestamps in a signature header. Senders add fields, repeat them during
 * a rotation, and differ in order and punctuation, so each field of the format is looked for on its
 * own. Read-only once made. For the verifier. */
#pragma once

#include "common/crypto/signature.h"

struct signature_fields {
    GRegex *signature;
    GRegex *timestamp; /* NULL if the format has none */
    size_t signature_size;
    bool in_hex;
};

/* `signature_size` is in bytes, before encoding. */
void signature_fields_init(struct signature_fields *fields, enum signature_scheme scheme,
                           const char *format, size_t signature_size);
void signature_fields_clear(struct signature_fields *fields);

/* The first `most` signatures, decoded, as GBytes. The caller frees the array. */
GPtrArray *signature_fields_signatures(const struct signature_fields *fields, const char *value,
                                       size_t most);

/* Adds each timestamp's text to an array that frees them with g_free(). */
void signature_fields_timestamps(const struct signature_fields *fields, const char *value,
                                 GPtrArray *timestamps);
