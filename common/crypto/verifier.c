#include "common/crypto/verifier.h"

#include "common/base/clock.h"
#include "common/crypto/signature_fields.h"
#include "common/crypto/signing_key.h"
#include "common/crypto/template.h"

#include <stdlib.h>

#define TOLERANCE_SECONDS 300
#define HEADER_MAX_BYTES 4096
#define TIMESTAMP_MAX_DIGITS 18

/* As seconds this is the year 5138, and as milliseconds 1973. */
#define MILLISECONDS_FROM INT64_C(100000000000)

/* Each of these can cost a pass over the body. An HMAC costs one however many are given. */
#define MAX_ED25519_SIGNATURES 8
#define MAX_TIMESTAMPS 4

struct verifier {
    char *signed_content;
    char *signature_header;
    char *timestamp_header; /* NULL if there is none to read */
    char *id_header;        /* NULL unless an id is signed */
    bool covers_timestamp;
    struct signature_fields fields;
    size_t max_signatures;
    size_t key_count;
    struct signing_key keys[];
};

struct signature_layout signature_layout_of(const struct signature_options *options)
{
    struct signature_layout layout = {signature_options_in_effect(options), SIGNATURE_ID_HEADER,
                                      HMAC_SHA256};
    if (template_count(layout.options.signature_format, PIECE_TIMESTAMP))
        layout.options.timestamp_header = options->timestamp_header;
    return layout;
}

struct verifier *verifier_new(const struct signature_options *options, const char *const *secrets,
                              GError **error)
{
    if (!signature_options_check(options, error))
        return NULL;
    struct signature_layout layout = signature_layout_of(options);
    return verifier_for_layout(&layout, secrets, error);
}

struct verifier *verifier_for_layout(const struct signature_layout *layout,
                                     const char *const *secrets, GError **error)
{
    size_t count = g_strv_length((char **)secrets);
    if (count == 0) {
        error_report(error, ERROR_INVALID, "there must be at least one secret");
        return NULL;
    }
    const struct signature_options *used = &layout->options;
    bool is_ed25519 = used->scheme == SIGNATURE_ED25519;
    struct verifier *verifier = g_malloc0(sizeof *verifier + count * sizeof *verifier->keys);
    verifier->signed_content = g_strdup(used->signed_content);
    verifier->signature_header = g_strdup(used->signature_header);
    verifier->timestamp_header = g_strdup(used->timestamp_header);
    if (template_count(used->signed_content, PIECE_ID))
        verifier->id_header = g_strdup(layout->id_header);
    verifier->covers_timestamp = template_count(used->signed_content, PIECE_TIMESTAMP) > 0;
    verifier->max_signatures = is_ed25519 ? MAX_ED25519_SIGNATURES : SIZE_MAX;
    verifier->key_count = count;
    signature_fields_init(&verifier->fields, used->scheme, used->signature_format,
                          is_ed25519 ? ED25519_SIGNATURE_BYTES : hmac_size(layout->algorithm));
    for (size_t i = 0; i < count; i++) {
        if (!signing_key_for_receiver(used->scheme, layout->algorithm, secrets[i],
                                      &verifier->keys[i], error)) {
            g_prefix_error(error, "secret %zu ", i + 1);
            verifier_free(verifier);
            return NULL;
        }
    }
    return verifier;
}

void verifier_free(struct verifier *verifier)
{
    if (!verifier)
        return;
    for (size_t i = 0; i < verifier->key_count; i++)
        signing_key_clear(&verifier->keys[i]);
    signature_fields_clear(&verifier->fields);
    g_free(verifier->signed_content);
    g_free(verifier->signature_header);
    g_free(verifier->timestamp_header);
    g_free(verifier->id_header);
    g_free(verifier);
}

/* Unix seconds, Unix milliseconds or RFC 3339. */
static bool timestamp_parse(const char *text, int64_t *instant)
{
    size_t digits = strspn(text, G_CSET_DIGITS);
    if (text[digits])
        return g_str_is_ascii(text) && time_parse(text, instant, NULL);
    if (digits == 0 || digits > TIMESTAMP_MAX_DIGITS)
        return false;
    int64_t number = g_ascii_strtoll(text, NULL, 10);
    *instant = number >= MILLISECONDS_FROM ? number : number * SECOND_MS;
    return true;
}

static bool is_recent(int64_t instant, int64_t now)
{
    return llabs(instant / SECOND_MS - now / SECOND_MS) <= TOLERANCE_SECONDS;
}

/* Which secret made one of the signatures, from 1; or 0. */
static size_t matching_secret(const struct verifier *verifier, const struct signed_content *content,
                              const GPtrArray *signatures)
{
    size_t secret = 0;
    for (size_t i = verifier->key_count; i > 0; i--)
        secret = signing_key_verify(&verifier->keys[i - 1], content, signatures) ? i : secret;
    return secret;
}

static struct verification unsigned_for(const char *header, const char *lacks)
{
    return (struct verification){.verdict = VERDICT_UNSIGNED, .header = header, .lacks = lacks};
}

/* During a rotation each signature may have a time of its own. Those that are recent are tried, and
 * the first in any case, to tell a wrong clock from a wrong key. */
static struct verification try_timestamps(const struct verifier *verifier, int64_t now,
                                          struct signed_content content,
                                          const GPtrArray *timestamps, const GPtrArray *signatures)
{
    struct verification result = {.verdict = VERDICT_WRONG_KEY};
    size_t tried = 0;
    for (guint i = 0; i < timestamps->len && tried < MAX_TIMESTAMPS; i++) {
        int64_t instant = 0;
        content.timestamp = timestamps->pdata[i];
        if (!timestamp_parse(content.timestamp, &instant) || (tried && !is_recent(instant, now)))
            continue;
        tried++;
        size_t secret = matching_secret(verifier, &content, signatures);
        if (secret && is_recent(instant, now))
            return (struct verification){.verdict = VERDICT_AUTHENTIC, .secret = secret};
        if (secret)
            result = (struct verification){VERDICT_STALE, .secret = secret, .age = now - instant};
    }
    const char *header =
        verifier->timestamp_header ? verifier->timestamp_header : verifier->signature_header;
    return tried ? result : unsigned_for(header, "timestamp");
}

struct verification verifier_examine(const struct verifier *verifier, int64_t now, struct span body,
                                     header_getter header, void *context)
{
    const char *value = header(context, verifier->signature_header);
    g_autoptr(GPtrArray) signatures =
        value && strlen(value) <= HEADER_MAX_BYTES
            ? signature_fields_signatures(&verifier->fields, value, verifier->max_signatures)
            : NULL;
    if (!signatures || signatures->len == 0)
        return unsigned_for(verifier->signature_header, "signature");
    const char *id = verifier->id_header ? header(context, verifier->id_header) : NULL;
    if (verifier->id_header && (!id || !*id))
        return unsigned_for(verifier->id_header, "id");

    struct signed_content content = {verifier->signed_content, id, NULL, body};
    if (!verifier->covers_timestamp) {
        size_t secret = matching_secret(verifier, &content, signatures);
        return (struct verification){secret ? VERDICT_AUTHENTIC : VERDICT_WRONG_KEY,
                                     .secret = secret};
    }
    g_autoptr(GPtrArray) timestamps = g_ptr_array_new_with_free_func(g_free);
    signature_fields_timestamps(&verifier->fields, value, timestamps);
    const char *own =
        verifier->timestamp_header ? header(context, verifier->timestamp_header) : NULL;
    if (own)
        g_ptr_array_add(timestamps, g_strdup(own));
    return try_timestamps(verifier, now, content, timestamps, signatures);
}

const char *verifier_id_header(const struct verifier *verifier)
{
    return verifier->id_header;
}
