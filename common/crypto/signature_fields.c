#include "common/crypto/signature_fields.h"

#include "common/crypto/key.h"
#include "common/crypto/template.h"

#include <openssl/crypto.h>

/* What parts the fields of a format. A header's are parted by anything that is not IN_FIELD. */
#define FORMAT_SEPARATORS ",;|& "
#define IN_FIELD "A-Za-z0-9+/=_-"

#define RFC_3339 \
    "\\d{4}-\\d\\d-\\d\\d[Tt]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:[Zz]|[+-]\\d\\d:\\d\\d)"

static void append_signature(GString *pattern, const struct signature_fields *fields)
{
    size_t size = fields->signature_size;
    size_t digits = (size * 8 + 5) / 6;
    if (fields->in_hex)
        g_string_append_printf(pattern, "(?<signature>[0-9a-fA-F]{%zu})", 2 * size);
    else
        g_string_append_printf(pattern, "(?<signature>[A-Za-z0-9+/]{%zu}={%zu})", digits,
                               (4 - digits % 4) % 4);
}

static GRegex *field_pattern(const struct signature_fields *fields, const char *field)
{
    g_autoptr(GString) pattern = g_string_new("(?<![" IN_FIELD "])");
    while (*field) {
        struct span text;
        enum piece piece = template_next(&field, &text);
        if (piece == PIECE_HEX || piece == PIECE_BASE64) {
            /* One that follows another may go without the field's name, as in v1=FIRST,SECOND. */
            g_string_prepend(pattern, "(?:");
            g_string_append(pattern, "|\\G(?!^)[^" IN_FIELD "]+)");
            append_signature(pattern, fields);
        } else if (piece == PIECE_TIMESTAMP) {
            g_string_append(pattern, "(?<timestamp>" RFC_3339 "|\\d+)");
        } else {
            g_autofree char *literal = g_regex_escape_string(text.data, (int)text.size);
            g_string_append(pattern, literal);
        }
    }
    g_string_append(pattern, "(?![" IN_FIELD "])");
    return g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

void signature_fields_init(struct signature_fields *fields, enum signature_scheme scheme,
                           const char *format, size_t signature_size)
{
    *fields = (struct signature_fields){.signature_size = signature_size,
                                        .in_hex = template_count(format, PIECE_HEX) > 0};
    /* The comma in Standard Webhooks' "v1,{base64}" is part of its one field. */
    g_auto(GStrv) parts =
        g_strsplit_set(format, scheme == SIGNATURE_HMAC ? FORMAT_SEPARATORS : " ", -1);
    for (char **part = parts; *part; part++) {
        if (template_count(*part, PIECE_HEX) || template_count(*part, PIECE_BASE64))
            fields->signature = field_pattern(fields, *part);
        if (template_count(*part, PIECE_TIMESTAMP))
            fields->timestamp = field_pattern(fields, *part);
    }
}

void signature_fields_clear(struct signature_fields *fields)
{
    g_clear_pointer(&fields->signature, g_regex_unref);
    g_clear_pointer(&fields->timestamp, g_regex_unref);
}

static GBytes *signature_decode(const struct signature_fields *fields, const char *text)
{
    gsize size = fields->signature_size;
    uint8_t *bytes = fields->in_hex ? g_malloc(size) : g_base64_decode(text, &size);
    if (fields->in_hex)
        crypto_require(OPENSSL_hexstr2buf_ex(bytes, size, NULL, text, '\0'));
    return g_bytes_new_take(bytes, size);
}

GPtrArray *signature_fields_signatures(const struct signature_fields *fields, const char *value,
                                       size_t most)
{
    GPtrArray *signatures = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(fields->signature, value, 0, &match);
    for (; found && signatures->len < most; found = g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch_named(match, "signature");
        g_ptr_array_add(signatures, signature_decode(fields, text));
    }
    return signatures;
}

void signature_fields_timestamps(const struct signature_fields *fields, const char *value,
                                 GPtrArray *timestamps)
{
    g_autoptr(GMatchInfo) match = NULL;
    bool found = fields->timestamp && g_regex_match(fields->timestamp, value, 0, &match);
    for (; found; found = g_match_info_next(match, NULL)) {
        char *text = g_match_info_fetch_named(match, "timestamp");
        if (text)
            g_ptr_array_add(timestamps, text);
    }
}
