/* A webhook as the API sees it, and the rules for changing one. No I/O: time is an argument. */
#pragma once

#include "api/rules/input.h"
#include "common/base/uuid.h"
#include "common/crypto/signature.h"
#include "common/rules/url.h"

/* Its texts are in `texts`, and it owns the rest. Absent things are NULL or 0. */
typedef struct webhook_form {
    struct uuid id;
    const char *url; /* with any credentials masked */
    const char *description;
    json_object *events; /* an array of strings */
    bool enabled;
    bool paused;
    int64_t active_from;
    struct signature_options signature;
    int64_t rotation_ends_at;
    const char *retry_policy;
    json_object *retry_delays; /* an array of milliseconds */
    bool honor_retry_after;
    int timeout_seconds;
    int max_concurrency;
    double rate_per_second;
    int64_t created_at;
    int64_t updated_at;

    /* These are encrypted at rest. */
    const char *secret;
    const char *previous_secret;
    const char *url_with_credentials;
    json_object *headers; /* an object of strings, never NULL */

    GStringChunk *texts;
} webhook_form_t;

/* Has the defaults, and neither URL nor secret. */
struct webhook_form *webhook_form_new(struct uuid id);
void webhook_form_free(struct webhook_form *webhook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(webhook_form_t, webhook_form_free)

/* A copy of `text`, which may be NULL, that lasts as long as the webhook. */
const char *webhook_form_keep(struct webhook_form *webhook, const char *text);

/* Applies a request's members; null restores a default, and MASK keeps a credential. Whatever
 * passes can be delivered. After a failure the webhook is fit only to be freed. */
MUST_CHECK bool webhook_form_apply(struct webhook_form *webhook, json_object *changes,
                                   GError **error);

/* Applies a request to rotate the secret. */
MUST_CHECK bool webhook_form_rotate(struct webhook_form *webhook, json_object *request, int64_t now,
                                    GError **error);

/* Adds the webhook's members to `out`, without any credential. */
void webhook_form_show(const struct webhook_form *webhook, int64_t now, json_object *out);

/* Adds `secret`: what the receiver needs. */
void webhook_form_show_secret(const struct webhook_form *webhook, json_object *out);
