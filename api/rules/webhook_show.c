/* A webhook as JSON. */
#include "api/rules/webhook.h"

#include "common/base/clock.h"

#include <inttypes.h>

static json_object *show_duration(int64_t duration)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"h", HOUR_MS}, {"m", MINUTE_MS}, {"s", SECOND_MS}, {"ms", 1}};
    size_t unit = 0;
    while (duration % units[unit].length != 0)
        unit++;
    g_autofree char *text =
        g_strdup_printf("%" PRId64 "%s", duration / units[unit].length, units[unit].name);
    return json_object_new_string(text);
}

static json_object *show_delays(json_object *delays)
{
    if (!delays)
        return NULL;
    json_object *shown = json_object_new_array();
    for (size_t i = 0; i < json_object_array_length(delays); i++)
        json_object_array_add(
            shown, show_duration(json_object_get_int64(json_object_array_get_idx(delays, i))));
    return shown;
}

static json_object *show_headers(json_object *headers)
{
    json_object *shown = json_object_new_object();
    json_object_iter header;
    json_object_object_foreachC(headers, header)
    {
        json_set_text(shown, header.key, MASK);
    }
    return shown;
}

/* json-c would write 0.1 as 0.10000000000000001. */
static json_object *show_rate(double rate)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.15g", rate);
    return rate > 0 ? json_object_new_double_s(rate, text) : NULL;
}

static void show_signing(const struct webhook_form *webhook, int64_t now, json_object *out)
{
    struct signature_options options = webhook->signature;
    if (options.scheme == SIGNATURE_HMAC)
        options = signature_options_complete(options);
    g_autofree char *public_key =
        options.scheme == SIGNATURE_ED25519 && webhook->secret
            ? signature_secret_for_receiver(options.scheme, webhook->secret)
            : NULL;
    json_set_text(out, "signature", signature_scheme_name(options.scheme));
    json_set_text(out, "signedContent", options.signed_content);
    json_set_text(out, "signatureFormat", options.signature_format);
    json_set_text(out, "signatureHeader", options.signature_header);
    json_set_text(out, "timestampHeader", options.timestamp_header);
    json_set_text(out, "publicKey", public_key);
    json_set_time(out, "rotationEndsAt",
                  webhook->rotation_ends_at > now ? webhook->rotation_ends_at : 0);
}

void webhook_form_show(const struct webhook_form *webhook, int64_t now, json_object *out)
{
    json_set_text(out, "id", uuid_format(&webhook->id).text);
    json_set_text(out, "url", webhook->url);
    json_set_text(out, "description", webhook->description);
    json_object_object_add(out, "events", json_object_get(webhook->events));
    json_set_bool(out, "enabled", webhook->enabled);
    json_set_bool(out, "paused", webhook->paused);
    json_set_time(out, "activeFrom", webhook->active_from);
    show_signing(webhook, now, out);
    json_object_object_add(out, "headers", show_headers(webhook->headers));
    json_set_text(out, "retryPolicy", webhook->retry_policy);
    json_object_object_add(out, "retryDelays", show_delays(webhook->retry_delays));
    json_set_bool(out, "honorRetryAfter", webhook->honor_retry_after);
    json_set_int(out, "timeoutSeconds", webhook->timeout_seconds);
    json_set_int(out, "maxConcurrency", webhook->max_concurrency);
    json_object_object_add(out, "ratePerSecond", show_rate(webhook->rate_per_second));
    json_set_time(out, "createdAt", webhook->created_at);
    json_set_time(out, "updatedAt", webhook->updated_at);
}

void webhook_form_show_secret(const struct webhook_form *webhook, json_object *out)
{
    g_autofree char *secret =
        signature_secret_for_receiver(webhook->signature.scheme, webhook->secret);
    json_set_text(out, "secret", secret);
}
