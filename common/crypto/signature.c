/* The schemes and their options. Secrets are in signing_key.c. */
#include "common/crypto/signature.h"

#include "common/crypto/template.h"

#define OPTION_MAX_BYTES 200

static const char *const scheme_names[] = {"standard", "ed25519", "hmac"};

bool signature_scheme_parse(const char *name, enum signature_scheme *scheme)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scheme_names); i++) {
        if (strcmp(name, scheme_names[i]) == 0) {
            *scheme = (enum signature_scheme)i;
            return true;
        }
    }
    return false;
}

const char *signature_scheme_name(enum signature_scheme scheme)
{
    return scheme_names[scheme];
}

struct signature_options signature_options_complete(struct signature_options options)
{
    if (!options.signed_content)
        options.signed_content = "{timestamp}.{body}";
    if (!options.signature_format)
        options.signature_format = "{hex}";
    if (!options.signature_header)
        options.signature_header = "X-Webhook-Signature";
    if (!options.timestamp_header)
        options.timestamp_header = "X-Webhook-Timestamp";
    return options;
}

struct signature_options signature_options_in_effect(const struct signature_options *options)
{
    if (options->scheme == SIGNATURE_HMAC)
        return signature_options_complete(*options);
    return (struct signature_options){
        .scheme = options->scheme,
        .signed_content = "{id}.{timestamp}.{body}",
        .signature_format = options->scheme == SIGNATURE_ED25519 ? "v1a,{base64}" : "v1,{base64}",
        .signature_header = "webhook-signature",
        .timestamp_header = "webhook-timestamp",
    };
}

bool header_name_check(const char *name, GError **error)
{
    static const char *const reserved[] = {
        "connection", "content-length",      "content-type",      "expect", "host",
        "keep-alive", "proxy-authorization", "proxy-connection",  "te",     "trailer",
        "upgrade",    "transfer-encoding",   SIGNATURE_ID_HEADER, NULL,
    };
    size_t size = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "!#$%&'*+-.^_`|~");
    if (size == 0 || size > OPTION_MAX_BYTES || name[size])
        return error_set(error, ERROR_INVALID,
                         "must be a header name: up to %d letters, digits and marks such as -",
                         OPTION_MAX_BYTES);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_strv_contains(reserved, lower))
        return error_set(error, ERROR_INVALID, "cannot be %s, which hookfleet controls", name);
    return true;
}

const char *const *signature_prefixes(const struct signature_options *options)
{
    static const char *const usual[] = {SIGNATURE_PREFIX, NULL};
    return options->header_prefixes ? (const char *const *)options->header_prefixes : usual;
}

static bool is_prefixed(const struct signature_options *options, const char *name,
                        const char *ending)
{
    for (const char *const *prefix = signature_prefixes(options); *prefix; prefix++) {
        size_t size = strlen(*prefix);
        if (g_ascii_strncasecmp(name, *prefix, size) == 0 &&
            g_ascii_strcasecmp(name + size, ending) == 0)
            return true;
    }
    return false;
}

bool signature_sets_header(const struct signature_options *options, const char *name)
{
    if (is_prefixed(options, name, "-id"))
        return true;
    if (options->scheme != SIGNATURE_HMAC)
        return is_prefixed(options, name, "-timestamp") || is_prefixed(options, name, "-signature");
    struct signature_options used = signature_options_complete(*options);
    return g_ascii_strcasecmp(name, used.signature_header) == 0 ||
           g_ascii_strcasecmp(name, used.timestamp_header) == 0;
}

static bool content_check(const char *content, GError **error)
{
    if (strlen(content) > OPTION_MAX_BYTES)
        return error_set(error, ERROR_INVALID, "is longer than %d bytes", OPTION_MAX_BYTES);
    if (template_count(content, PIECE_UNKNOWN) || template_count(content, PIECE_HEX) ||
        template_count(content, PIECE_BASE64))
        return error_set(error, ERROR_INVALID,
                         "has a placeholder other than {id}, {timestamp} and {body}");
    if (template_count(content, PIECE_BODY) != 1)
        return error_set(error, ERROR_INVALID, "must hold {body} once");
    return true;
}

static bool format_check(const char *format, GError **error)
{
    if (strlen(format) > OPTION_MAX_BYTES)
        return error_set(error, ERROR_INVALID, "is longer than %d bytes", OPTION_MAX_BYTES);
    for (const char *at = format; *at; at++) {
        if (!g_ascii_isprint(*at) || (*at == ' ' && (at == format || !at[1])))
            return error_set(error, ERROR_INVALID,
                             "must be printable ASCII, with no space at either end");
    }
    if (template_count(format, PIECE_UNKNOWN) || template_count(format, PIECE_ID) ||
        template_count(format, PIECE_BODY))
        return error_set(error, ERROR_INVALID,
                         "has a placeholder other than {hex}, {base64} and {timestamp}");
    if (template_count(format, PIECE_HEX) + template_count(format, PIECE_BASE64) != 1 ||
        template_count(format, PIECE_TIMESTAMP) > 1)
        return error_set(error, ERROR_INVALID,
                         "must hold {hex} or {base64} once, and {timestamp} once at most");
    return true;
}

static bool named(const char *option, bool ok, GError **error)
{
    if (!ok)
        g_prefix_error(error, "%s ", option);
    return ok;
}

bool signature_options_check(const struct signature_options *options, GError **error)
{
    struct signature_options used = signature_options_in_effect(options);
    if (g_ascii_strcasecmp(used.signature_header, used.timestamp_header) == 0)
        return error_set(error, ERROR_INVALID, "timestampHeader must differ from signatureHeader");
    if (options->header_prefixes && (is_prefixed(options, used.signature_header, "-id") ||
                                     is_prefixed(options, used.timestamp_header, "-id")))
        return error_set(error, ERROR_INVALID,
                         "headerPrefix gives the id's header a name that another header has");
    return named("signedContent", content_check(used.signed_content, error), error) &&
           named("signatureFormat", format_check(used.signature_format, error), error) &&
           named("signatureHeader", header_name_check(used.signature_header, error), error) &&
           named("timestampHeader", header_name_check(used.timestamp_header, error), error);
}
