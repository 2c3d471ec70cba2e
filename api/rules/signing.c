#include "api/rules/signing.h"

#include "common/base/clock.h"
#include "common/fields/table.h"

/* The signature's own checks set the real limit. */
#define ANY_LENGTH ((long)INPUT_MAX_BYTES)

#define DEFAULT_OVERLAP_SECONDS (24 * 3600)
#define MOST_OVERLAP_SECONDS (30 * 24 * 3600)

static const char *const hmac_options[] = {"signedContent", "signatureFormat", "signatureHeader",
                                           "timestampHeader", NULL};

static void replace_text(char **text, const char *with)
{
    char *copy = g_strdup(with);
    g_free(*text);
    *text = copy;
}

static bool refuse_unknown_scheme(GError **error)
{
    return refuse(error, 409,
                  "a later release set this webhook's signature scheme, so only that release can "
                  "change its secret or its signature's options");
}

static bool keep_signing(struct webhook *webhook, const struct webhook *old, json_object *changes,
                         GError **error)
{
    for (const char *const *name = hmac_options; *name; name++) {
        if (field_differs(field_named(&webhook_fields, *name), webhook, old))
            return refuse_unknown_scheme(error);
    }
    replace_text(&webhook->details->secret, old->details->secret);
    return !input_member(changes, "secret") || refuse_unknown_scheme(error);
}

static bool settle_options(struct webhook *webhook, json_object *changes, GError **error)
{
    bool is_hmac = webhook->signature.scheme == SIGNATURE_HMAC;
    for (const char *const *name = hmac_options; *name && !is_hmac; name++) {
        if (input_member(changes, *name))
            return refuse_field(error, *name, "applies only when signature is hmac");
        field_set(field_named(&webhook_fields, *name), webhook, NULL);
    }
    return signature_options_check(&webhook->signature, error) || refusal_blame(error, NULL);
}

/* Takes the request's secret, or makes one. */
static bool replace_secret(struct webhook *webhook, json_object *request, GError **error)
{
    g_autofree char *made = signature_secret_generate(webhook->signature.scheme);
    const char *secret = made;
    if (!input_text(request, "secret", ANY_LENGTH, &secret, error))
        return false;
    if (!signature_secret_check(webhook->signature.scheme, secret, error))
        return refusal_blame(error, "secret");
    replace_text(&webhook->details->secret, secret);
    return true;
}

/* An ed25519 key is private, so it can serve no scheme that shares its secret with the receiver.
 * An unknown scheme's may be private too. */
static bool secret_carries_over(const struct webhook *old, enum signature_scheme scheme)
{
    return old->details->secret && webhook_can_be_signed(old) &&
           (old->signature.scheme == SIGNATURE_ED25519) == (scheme == SIGNATURE_ED25519) &&
           signature_secret_check(scheme, old->details->secret, NULL);
}

bool signing_settle(struct webhook *webhook, const struct webhook *old, json_object *changes,
                    GError **error)
{
    if (!webhook_can_be_signed(webhook))
        return keep_signing(webhook, old, changes, error);
    if (!settle_options(webhook, changes, error))
        return false;
    if (!input_member(changes, "secret") && secret_carries_over(old, webhook->signature.scheme))
        replace_text(&webhook->details->secret, old->details->secret);
    else if (!replace_secret(webhook, changes, error))
        return false;
    if (webhook->signature.scheme != old->signature.scheme ||
        g_strcmp0(webhook->details->secret, old->details->secret) != 0) {
        replace_text(&webhook->details->previous_secret, NULL);
        webhook->rotation_ends_at = 0;
    }
    return true;
}

static bool read_overlap(const struct webhook *webhook, json_object *request, int *overlap,
                         GError **error)
{
    *overlap = DEFAULT_OVERLAP_SECONDS;
    if (!input_allow(request, (const char *[]){"secret", "overlapSeconds", NULL}, error) ||
        !input_int(request, "overlapSeconds", 0, MOST_OVERLAP_SECONDS, overlap, error))
        return false;
    if (webhook->signature.scheme == SIGNATURE_HMAC && !input_member(request, "overlapSeconds"))
        return refuse_field(error, "overlapSeconds",
                            "is required for hmac, which signs with one secret at a time: say how "
                            "long the old one stays in use");
    return webhook_can_be_signed(webhook) || refuse_unknown_scheme(error);
}

struct webhook *signing_rotate(const struct webhook *old, json_object *request, int64_t now,
                               GError **error)
{
    int overlap = 0;
    g_autoptr(webhook_t) webhook = webhook_copy(old);
    if (!read_overlap(old, request, &overlap, error) || !replace_secret(webhook, request, error))
        return NULL;

    /* What signs now goes on signing through the overlap. */
    bool is_rotating = old->rotation_ends_at > now;
    bool is_repeat = strcmp(old->details->secret, webhook->details->secret) == 0;
    if (!is_rotating || !(old->signature.scheme == SIGNATURE_HMAC || is_repeat))
        replace_text(&webhook->details->previous_secret, old->details->secret);
    if (overlap == 0)
        replace_text(&webhook->details->previous_secret, NULL);
    webhook->rotation_ends_at = overlap ? now + overlap * SECOND_MS : 0;
    return g_steal_pointer(&webhook);
}

void signing_drop_options(json_object *request)
{
    for (const char *const *name = hmac_options; *name; name++)
        json_object_object_del(request, *name);
}

void signing_show(const struct webhook *webhook, int64_t now, json_object *out)
{
    if (webhook->signature.scheme == SIGNATURE_HMAC) {
        struct signature_options options = signature_options_complete(webhook->signature);
        json_set_text(out, "signedContent", options.signed_content);
        json_set_text(out, "signatureFormat", options.signature_format);
        json_set_text(out, "signatureHeader", options.signature_header);
        json_set_text(out, "timestampHeader", options.timestamp_header);
    }
    const char *secret = webhook->details->secret;
    g_autofree char *public_key = webhook->signature.scheme == SIGNATURE_ED25519 && secret
                                      ? signature_secret_for_receiver(SIGNATURE_ED25519, secret)
                                      : NULL;
    json_set_text(out, "publicKey", public_key);
    if (webhook->rotation_ends_at <= now)
        json_set_time(out, "rotationEndsAt", 0);
}

void signing_show_secret(const struct webhook *webhook, json_object *out)
{
    g_autofree char *secret =
        signature_secret_for_receiver(webhook->signature.scheme, webhook->details->secret);
    json_set_text(out, "secret", secret);
}
