/* Makes a request's signature headers. It runs for every attempt, so it reuses its buffers. */
#include "common/crypto/signature.h"

#include "common/base/clock.h"
#include "common/crypto/signing_key.h"
#include "common/crypto/template.h"

#include <inttypes.h>
#include <stdio.h>

static const char hex_lower[] = "0123456789abcdef";
static const char hex_upper[] = "0123456789ABCDEF";

struct signer {
    enum signature_scheme scheme;
    char *signed_content;
    char *signature_format;
    GStrv id_headers; /* these three hold the start of each line: a name, a colon and a space */
    GStrv timestamp_headers;
    GStrv signature_headers;
    struct signing_key current;
    struct signing_key previous;
    int64_t rotation_ends_at; /* INT64_MIN without a previous key */
    GString *id;
    GString *signature;
    GString *line;
};

/* `own` is NULL, or the one name to use in place of the prefixed ones. */
static GStrv line_starts(const struct signature_options *options, const char *ending,
                         const char *own)
{
    GPtrArray *starts = g_ptr_array_new();
    if (own)
        g_ptr_array_add(starts, g_strconcat(own, ": ", NULL));
    for (const char *const *prefix = signature_prefixes(options); !own && *prefix; prefix++)
        g_ptr_array_add(starts, g_strconcat(*prefix, ending, ": ", NULL));
    g_ptr_array_add(starts, NULL);
    return (GStrv)g_ptr_array_free(starts, FALSE);
}

struct signer *signer_new(const struct signature_options *options, const char *secret,
                          const char *previous, int64_t rotation_ends_at, GError **error)
{
    if (!signature_options_check(options, error))
        return NULL;
    struct signature_options used = signature_options_in_effect(options);
    bool is_hmac = used.scheme == SIGNATURE_HMAC;
    struct signer *signer = g_new(struct signer, 1);
    *signer = (struct signer){
        .scheme = used.scheme,
        .signed_content = g_strdup(used.signed_content),
        .signature_format = g_strdup(used.signature_format),
        .id_headers = line_starts(options, "-id", NULL),
        .timestamp_headers =
            line_starts(options, "-timestamp", is_hmac ? used.timestamp_header : NULL),
        .signature_headers =
            line_starts(options, "-signature", is_hmac ? used.signature_header : NULL),
        .rotation_ends_at = previous ? rotation_ends_at : INT64_MIN,
        .id = g_string_new(NULL),
        .signature = g_string_new(NULL),
        .line = g_string_new(NULL),
    };
    if (!signing_key_for_sender(used.scheme, secret, &signer->current, error) ||
        (previous && !signing_key_for_sender(used.scheme, previous, &signer->previous, error))) {
        g_prefix_error(error, "secret ");
        signer_free(signer);
        return NULL;
    }
    return signer;
}

void signer_free(struct signer *signer)
{
    if (!signer)
        return;
    signing_key_clear(&signer->current);
    signing_key_clear(&signer->previous);
    g_free(signer->signed_content);
    g_free(signer->signature_format);
    g_strfreev(signer->id_headers);
    g_strfreev(signer->timestamp_headers);
    g_strfreev(signer->signature_headers);
    g_string_free(signer->id, TRUE);
    g_string_free(signer->signature, TRUE);
    g_string_free(signer->line, TRUE);
    g_free(signer);
}

static void append_hex(GString *line, const char *digits, uint8_t byte)
{
    g_string_append_c(line, digits[byte >> 4]);
    g_string_append_c(line, digits[byte & 0x0f]);
}

/* Dots are encoded too, since they part the id from the timestamp in what is signed. */
static void append_id(GString *line, const char *id)
{
    for (; *id; id++) {
        if (g_ascii_isalnum(*id) || *id == '_' || *id == ':' || *id == '-') {
            g_string_append_c(line, *id);
        } else {
            g_string_append_c(line, '%');
            append_hex(line, hex_upper, (uint8_t)*id);
        }
    }
}

static void append_signature(struct signer *signer, struct signing_key *key,
                             const struct signed_content *content)
{
    uint8_t signature[ED25519_SIGNATURE_BYTES];
    size_t size = signing_key_sign(key, content, signature);
    for (const char *rest = signer->signature_format; *rest;) {
        struct span text;
        enum piece piece = template_next(&rest, &text);
        if (piece == PIECE_HEX) {
            for (size_t i = 0; i < size; i++)
                append_hex(signer->signature, hex_lower, signature[i]);
        } else if (piece == PIECE_BASE64) {
            unsigned char encoded[2 * sizeof signature];
            EVP_EncodeBlock(encoded, signature, (int)size);
            g_string_append(signer->signature, (const char *)encoded);
        } else if (piece == PIECE_TIMESTAMP) {
            g_string_append(signer->signature, content->timestamp);
        } else {
            g_string_append_len(signer->signature, text.data, (gssize)text.size);
        }
    }
}

static void add_lines(GString *line, GStrv starts, const char *value,
                      void (*add)(void *context, const char *line), void *context)
{
    for (; *starts; starts++)
        add(context, g_string_append(g_string_assign(line, *starts), value)->str);
}

void signer_sign(struct signer *signer, const char *event_id, int64_t now, struct span body,
                 void (*add)(void *context, const char *line), void *context)
{
    append_id(g_string_truncate(signer->id, 0), event_id);
    char timestamp[24];
    snprintf(timestamp, sizeof timestamp, "%" PRId64, now / SECOND_MS);

    struct signed_content content = {signer->signed_content, signer->id->str, timestamp, body};
    bool rotating = now < signer->rotation_ends_at;
    bool holds_one = signer->scheme == SIGNATURE_HMAC;
    g_string_truncate(signer->signature, 0);
    append_signature(signer, rotating && holds_one ? &signer->previous : &signer->current,
                     &content);
    if (rotating && !holds_one) {
        g_string_append_c(signer->signature, ' ');
        append_signature(signer, &signer->previous, &content);
    }
    add_lines(signer->line, signer->id_headers, signer->id->str, add, context);
    add_lines(signer->line, signer->timestamp_headers, timestamp, add, context);
    add_lines(signer->line, signer->signature_headers, signer->signature->str, add, context);
}
