/* /v1/webhooks. What a webhook may hold is decided in common/fields/webhook.c and api/rules/. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/query.h"
#include "api/rules/signing.h"
#include "api/rules/webhook.h"
#include "api/store/webhooks.h"

/* A key in the URL would let a reader send to the endpoint. */
static void show(const struct call *call, const struct webhook *webhook, json_object *out)
{
    webhook_show(webhook, clock_now(), out);
    if (call->caller.read_only) {
        g_autofree char *masked = url_mask_keys(webhook->url);
        json_set_text(out, "url", masked);
    }
}

/* The secret is shown only by the request that sets it. */
static bool change(struct call *call, const struct webhook *old, GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_change(old, call->body, error);
    if (!webhook || !webhook_save(call, old->version ? old : NULL, webhook, error))
        return false;
    show(call, webhook, call->answer);
    if (input_member(call->body, "secret") ||
        g_strcmp0(webhook->details->secret, old->details->secret) != 0)
        signing_show_secret(webhook, call->answer);
    return true;
}

bool webhooks_create(struct call *call, GError **error)
{
    g_autoptr(webhook_t) blank = webhook_new_default();
    blank->id = uuid_random(clock_now());
    blank->account = g_strdup(call->caller.account);
    return change(call, blank, error);
}

bool webhooks_change(struct call *call, GError **error)
{
    g_autoptr(webhook_t) old = webhook_load(call, LOCKED, error);
    return old && change(call, old, error);
}

bool webhooks_read(struct call *call, GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_load(call, UNLOCKED, error);
    if (webhook)
        show(call, webhook, call->answer);
    return webhook != NULL;
}

bool webhooks_list(struct call *call, GError **error)
{
    struct page page;
    bool with_health = false;
    if (!page_read(call, &page, error) || !query_includes(call, "health", &with_health, error))
        return false;
    bool has_more = false;
    g_autoptr(GPtrArray) webhooks = webhook_load_page(call, &page, &has_more, error);
    if (!webhooks)
        return false;

    const struct webhook *last = has_more ? webhooks->pdata[webhooks->len - 1] : NULL;
    json_object *items = page_answer(call, last ? uuid_format(&last->id).text : NULL);
    for (guint i = 0; i < webhooks->len; i++)
        show(call, webhooks->pdata[i], page_add_item(items));
    return !with_health || health_add(call, items, error);
}

bool webhooks_delete(struct call *call, GError **error)
{
    return webhook_delete(call, error);
}

bool webhooks_rotate(struct call *call, GError **error)
{
    g_autoptr(webhook_t) old = webhook_load(call, LOCKED, error);
    int64_t now = clock_now();
    g_autoptr(webhook_t) webhook = old ? signing_rotate(old, call->body, now, error) : NULL;
    if (!webhook || !webhook_save(call, old, webhook, error))
        return false;
    int64_t end = MAX(webhook->rotation_ends_at, now);
    signing_show_secret(webhook, call->answer);
    json_set_time(call->answer, "activeAt",
                  webhook->signature.scheme == SIGNATURE_HMAC ? end : now);
    json_set_time(call->answer, "previousExpiresAt", end);
    return true;
}
