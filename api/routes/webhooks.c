/* /v1/webhooks. What a webhook may hold is decided in common/fields/webhook.c and api/rules/. */
#include "api/routes/routes.h"

#include "api/conditions.h"
#include "api/query.h"
#include "api/rules/defaults.h"
#include "api/rules/members.h"
#include "api/rules/signing.h"
#include "api/rules/webhook.h"
#include "api/store/retries.h"
#include "api/store/waits.h"
#include "api/store/webhooks.h"
#include "common/base/text.h"

/* A key in the URL would let a reader send to the endpoint. */
void webhooks_show(const struct call *call, const struct webhook *webhook, json_object *out)
{
    webhook_show(webhook, clock_now(), out);
    if (call->caller.read_only) {
        g_autofree char *masked = url_mask_keys(webhook->url);
        json_set_text(out, "url", masked);
    }
}

static void answer_with(struct call *call, const struct webhook *webhook)
{
    webhooks_show(call, webhook, call->answer);
    conditions_add_etag(call, &webhook_fields, webhook);
}

static struct webhook *load_to_change(struct call *call, GError **error)
{
    g_autoptr(webhook_t) old = webhook_load(call, LOCKED, error);
    return old && conditions_check(call, &webhook_fields, old, error) ? g_steal_pointer(&old)
                                                                      : NULL;
}

/* The secret is shown only by the request that sets it. */
static bool change(struct call *call, const struct webhook *old, json_object *changes,
                   GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_change(old, changes, error);
    if (!webhook || !webhook_save(call, old->version ? old : NULL, webhook, error))
        return false;
    answer_with(call, webhook);
    if (input_member(changes, "secret") ||
        g_strcmp0(webhook->details->secret, old->details->secret) != 0)
        signing_show_secret(webhook, call->answer);
    return true;
}

bool webhooks_create(struct call *call, GError **error)
{
    g_autoptr(webhook_t) blank = webhook_blank(call->caller.account, clock_now());
    g_autoptr(json_object) members =
        defaults_fill_in(call->service->settings->webhook_defaults, call->body);
    call->status = 201;
    return change(call, blank, members, error);
}

bool webhooks_change(struct call *call, GError **error)
{
    g_autoptr(webhook_t) old = load_to_change(call, error);
    return old && change(call, old, call->body, error);
}

bool webhooks_put(struct call *call, GError **error)
{
    const char *name = call->ids[0];
    if (!name_check("uid", span_of_text(name), error))
        return refusal_blame(error, "uid");
    g_autoptr(webhook_t) old = NULL;
    if (!conditions_take_turn(call, call->caller.account, name, error) ||
        !webhook_find(call, name, LOCKED, &old, error) ||
        !conditions_check(call, &webhook_fields, old, error) ||
        !webhook_settle_put(old, name, call->body, error))
        return false;
    if (!old)
        return webhooks_create(call, error);
    g_autoptr(json_object) members =
        defaults_fill_in(call->service->settings->webhook_defaults, call->body);
    members_add_nulls(&webhook_fields, members);
    return change(call, old, members, error);
}

static bool add_health(struct call *call, const struct webhook *webhook, GError **error)
{
    g_autoptr(json_object) list = json_object_new_array();
    json_object_array_add(list, json_object_get(call->answer));
    return health_add(call, list, error) &&
           retries_show_waiting(call->db, &webhook->id, call->answer, error);
}

bool webhooks_read(struct call *call, GError **error)
{
    bool with_health = false;
    if (!query_includes(call, "health", &with_health, error))
        return false;
    g_autoptr(webhook_t) webhook = webhook_load(call, UNLOCKED, error);
    if (!webhook)
        return false;
    answer_with(call, webhook);
    return with_health ? add_health(call, webhook, error)
                       : waits_add_to_webhooks(call->db, call->answer, error);
}

bool webhooks_delete(struct call *call, GError **error)
{
    g_autoptr(webhook_t) old = webhook_load(call, LOCKED_EVEN_IF_DAMAGED, error);
    return old && conditions_check(call, &webhook_fields, old, error) &&
           webhook_delete(call, old, error);
}

bool webhooks_rotate(struct call *call, GError **error)
{
    g_autoptr(webhook_t) old = load_to_change(call, error);
    int64_t now = clock_now();
    g_autoptr(webhook_t) webhook = old ? signing_rotate(old, call->body, now, error) : NULL;
    if (!webhook || !webhook_save(call, old, webhook, error))
        return false;
    conditions_add_etag(call, &webhook_fields, webhook);
    int64_t end = MAX(webhook->rotation_ends_at, now);
    signing_show_secret(webhook, call->answer);
    json_set_time(call->answer, "activeAt",
                  webhook->signature.scheme == SIGNATURE_HMAC ? end : now);
    json_set_time(call->answer, "previousExpiresAt", end);
    return true;
}
