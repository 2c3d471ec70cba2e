/* A webhook's signature scheme, its secret, and the secret's rotation. */
#include "api/rules/webhook_parts.h"

#include "common/base/clock.h"

/* The signature's own checks set the real limits. */
#define ANY_LENGTH ((long)INPUT_MAX_BYTES)

#define DEFAULT_OVERLAP_SECONDS (24 * 3600)
#define MOST_OVERLAP_SECONDS (30 * 24 * 3600)

static bool apply_scheme(struct webhook_form *webhook, json_object *changes, GError **error)
{
    const char *name = "standard";
    if (!input_has(changes, "signature"))
        return true;
    return input_text(changes, "signature", ANY_LENGTH, &name, error) &&
           (signature_scheme_parse(name, &webhook->signature.scheme) ||
            refuse_field(error, "signature", "must be standard, ed25519 or hmac"));
}

static bool apply_option(struct webhook_form *webhook, json_object *changes, const char *name,
                         const char **value, GError **error)
{
    if (webhook->signature.scheme == SIGNATURE_HMAC)
        return webhook_apply_text(webhook, changes, name, ANY_LENGTH, value, error);
    *value = NULL;
    return !input_member(changes, name) ||
           refuse_field(error, name, "applies only when signature is hmac");
}

static bool apply_options(struct webhook_form *webhook, json_object *changes, GError **error)
{
    struct signature_options *options = &webhook->signature;
    return apply_option(webhook, changes, "signedContent", &options->signed_content, error) &&
           apply_option(webhook, changes, "signatureFormat", &options->signature_format, error) &&
           apply_option(webhook, changes, "signatureHeader", &options->signature_header, error) &&
           apply_option(webhook, changes, "timestampHeader", &options->timestamp_header, error) &&
           (signature_options_check(options, error) || refusal_blame(error, NULL));
}

/* Takes the request's secret, or makes one. */
static bool replace_secret(struct webhook_form *webhook, json_object *request, GError **error)
{
    g_autofree char *made = signature_secret_generate(webhook->signature.scheme);
    const char *secret = made;
    if (!input_text(request, "secret", ANY_LENGTH, &secret, error))
        return false;
    if (!signature_secret_check(webhook->signature.scheme, secret, error))
        return refusal_blame(error, "secret");
    webhook->secret = webhook_form_keep(webhook, secret);
    return true;
}

/* An ed25519 key is private, so it can serve no scheme that shares its secret with the receiver. */
static bool secret_carries_over(const struct webhook_form *webhook, enum signature_scheme before)
{
    enum signature_scheme after = webhook->signature.scheme;
    return webhook->secret && (before == SIGNATURE_ED25519) == (after == SIGNATURE_ED25519) &&
           signature_secret_check(after, webhook->secret, NULL);
}

bool webhook_apply_signing(struct webhook_form *webhook, json_object *changes, GError **error)
{
    enum signature_scheme before = webhook->signature.scheme;
    const char *old_secret = webhook->secret;
    if (!apply_scheme(webhook, changes, error) || !apply_options(webhook, changes, error))
        return false;
    if ((input_member(changes, "secret") || !secret_carries_over(webhook, before)) &&
        !replace_secret(webhook, changes, error))
        return false;
    if (webhook->signature.scheme != before || g_strcmp0(webhook->secret, old_secret) != 0) {
        webhook->previous_secret = NULL;
        webhook->rotation_ends_at = 0;
    }
    return true;
}

bool webhook_form_rotate(struct webhook_form *webhook, json_object *request, int64_t now,
                         GError **error)
{
    bool is_hmac = webhook->signature.scheme == SIGNATURE_HMAC;
    int overlap = DEFAULT_OVERLAP_SECONDS;
    if (!input_allow(request, (const char *[]){"secret", "overlapSeconds", NULL}, error) ||
        !input_int(request, "overlapSeconds", 0, MOST_OVERLAP_SECONDS, &overlap, error))
        return false;
    if (is_hmac && !input_member(request, "overlapSeconds"))
        return refuse_field(error, "overlapSeconds",
                            "is required for hmac, which signs with one secret at a time: say how "
                            "long the old one stays in use");

    /* What signs now goes on signing through the overlap. */
    bool is_rotating = webhook->rotation_ends_at > now;
    const char *current = webhook->secret;
    if (!replace_secret(webhook, request, error))
        return false;
    bool is_repeat = strcmp(current, webhook->secret) == 0;
    if (!is_rotating || !(is_hmac || is_repeat))
        webhook->previous_secret = current;
    if (overlap == 0)
        webhook->previous_secret = NULL;
    webhook->rotation_ends_at = overlap ? now + overlap * SECOND_MS : 0;
    return true;
}
