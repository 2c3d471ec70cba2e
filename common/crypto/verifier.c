/* A signature header is a list: of versioned signatures between spaces in Standard Webhooks, and
 * of fields between commas in `hmac`. Senders add fields and repeat them, so each field of the
 * format is looked for on its own. */
#include "common/crypto/signature.h"

#include "common/base/clock.h"
#include "common/crypto/key.h"
#include "common/crypto/signing_key.h"
#include "common/crypto/template.h"

#include <stdlib.h>

#define TOLERANCE_SECONDS 300
#define TIMESTAMP_MAX_DIGITS 18
#define HEADER_MAX_BYTES 4096

/* Each can cost a pass over the body. */
#define MAX_SIGNATURES 8

struct verifier {
    char *signed_content;
    char *signature_header;
    char *timestamp_header;
    bool covers_id;
    bool covers_timestamp;
    bool in_hex;
    GRegex *signature_field;
    GRegex *timestamp_field; /* NULL if the timestamp has a header of its own */
    size_t key_count;
    struct signing_key keys[];
};

static GRegex *field_pattern(enum signature_scheme scheme, const char *field)
{
    const char *separator = scheme == SIGNATURE_HMAC ? "," : " ";
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_string_printf(pattern, "(?:^|%s) ?", separator);
    while (*field) {
        struct span text;
        enum piece piece = template_next(&field, &text);
        if (piece == PIECE_HEX) {
            g_string_append(pattern, "(?<signature>[0-9a-fA-F]{64})");
        } else if (piece == PIECE_BASE64) {
            g_string_append_printf(pattern, "(?<signature>[A-Za-z0-9+/]%s)",
                                   scheme == SIGNATURE_ED25519 ? "{86}==" : "{43}=");
        } else if (piece == PIECE_TIMESTAMP) {
            g_string_append(pattern, "(?<timestamp>[0-9]+)");
        } else {
            g_autofree char *literal = g_regex_escape_string(text.data, (int)text.size);
            g_string_append(pattern, literal);
        }
    }
    g_string_append_printf(pattern, "(?= ?(?:%s|$))", separator);
    return g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

static void patterns_compile(struct verifier *verifier, const struct signature_options *used)
{
    g_auto(GStrv) fields =
        g_strsplit(used->signature_format, used->scheme == SIGNATURE_HMAC ? "," : " ", -1);
    for (char **field = fields; *field; field++) {
        if (template_count(*field, PIECE_HEX) || template_count(*field, PIECE_BASE64))
            verifier->signature_field = field_pattern(used->scheme, *field);
        if (template_count(*field, PIECE_TIMESTAMP))
            verifier->timestamp_field = field_pattern(used->scheme, *field);
    }
}

struct verifier *verifier_new(const struct signature_options *options, const char *const *secrets,
                              GError **error)
{
    if (!signature_options_check(options, error))
        return NULL;
    size_t count = g_strv_length((char **)secrets);
    if (count == 0) {
        error_report(error, ERROR_INVALID, "there must be at least one secret");
        return NULL;
    }
    struct signature_options used = signature_options_in_effect(options);
    struct verifier *verifier = g_malloc0(sizeof *verifier + count * sizeof *verifier->keys);
    verifier->signed_content = g_strdup(used.signed_content);
    verifier->signature_header = g_strdup(used.signature_header);
    verifier->timestamp_header = g_strdup(used.timestamp_header);
    verifier->covers_id = template_count(used.signed_content, PIECE_ID) > 0;
    verifier->covers_timestamp = template_count(used.signed_content, PIECE_TIMESTAMP) > 0;
    verifier->in_hex = template_count(used.signature_format, PIECE_HEX) > 0;
    verifier->key_count = count;
    patterns_compile(verifier, &used);
    for (size_t i = 0; i < count; i++) {
        if (!signing_key_for_receiver(used.scheme, secrets[i], &verifier->keys[i], error)) {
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
    g_clear_pointer(&verifier->signature_field, g_regex_unref);
    g_clear_pointer(&verifier->timestamp_field, g_regex_unref);
    g_free(verifier->signed_content);
    g_free(verifier->signature_header);
    g_free(verifier->timestamp_header);
    g_free(verifier);
}

static GBytes *signature_decode(const char *text, bool in_hex)
{
    gsize size = HMAC_BYTES;
    uint8_t *bytes = in_hex ? g_malloc(size) : g_base64_decode(text, &size);
    if (in_hex)
        crypto_require(OPENSSL_hexstr2buf_ex(bytes, size, NULL, text, '\0'));
    return g_bytes_new_take(bytes, size);
}

static GPtrArray *signatures_in(const struct verifier *verifier, const char *value)
{
    GPtrArray *signatures = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(verifier->signature_field, value, 0, &match);
    for (; found && signatures->len < MAX_SIGNATURES; found = g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch_named(match, "signature");
        g_ptr_array_add(signatures, signature_decode(text, verifier->in_hex));
    }
    return signatures;
}

static char *timestamp_in(const struct verifier *verifier, const char *value)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(verifier->timestamp_field, value, 0, &match)
               ? g_match_info_fetch_named(match, "timestamp")
               : NULL;
}

static bool is_timestamp(const char *text)
{
    size_t digits = text ? strspn(text, G_CSET_DIGITS) : 0;
    return digits > 0 && digits <= TIMESTAMP_MAX_DIGITS && !text[digits];
}

enum verdict verifier_check(const struct verifier *verifier, int64_t now, struct span body,
                            const char *(*header)(void *context, const char *name), void *context)
{
    const char *value = header(context, verifier->signature_header);
    if (!value || strlen(value) > HEADER_MAX_BYTES)
        return VERDICT_UNSIGNED;
    g_autoptr(GPtrArray) signatures = signatures_in(verifier, value);
    g_autofree char *timestamp = verifier->timestamp_field
                                     ? timestamp_in(verifier, value)
                                     : g_strdup(header(context, verifier->timestamp_header));
    const char *id = verifier->covers_id ? header(context, SIGNATURE_ID_HEADER) : NULL;
    if (signatures->len == 0 || (verifier->covers_id && (!id || !*id)) ||
        (verifier->covers_timestamp && !is_timestamp(timestamp)))
        return VERDICT_UNSIGNED;

    struct signed_content content = {verifier->signed_content, id, timestamp, body};
    bool matched = false;
    for (size_t i = 0; i < verifier->key_count; i++)
        matched |= signing_key_verify(&verifier->keys[i], &content, signatures);
    if (!matched)
        return VERDICT_WRONG_KEY;
    if (verifier->covers_timestamp &&
        llabs(g_ascii_strtoll(timestamp, NULL, 10) - now / SECOND_MS) > TOLERANCE_SECONDS)
        return VERDICT_STALE;
    return VERDICT_AUTHENTIC;
}

bool verifier_covers_id(const struct verifier *verifier)
{
    return verifier->covers_id;
}
