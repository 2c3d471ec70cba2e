/* /v1/webhooks. What a webhook may hold is decided in rules/webhook.c. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/query.h"
#include "api/store/webhooks.h"

/* A key in the URL would let a reader send to the endpoint. */
static void show(const struct call *call, const struct webhook_form *webhook, json_object *out)
{
    webhook_form_show(webhook, clock_now(), out);
    if (call->caller.read_only) {
        g_autofree char *masked = url_mask_keys(webhook->url);
        json_set_text(out, "url", masked);
    }
}

/* The secret is shown only by the request that sets it. */
static bool apply_and_save(struct call *call, struct webhook_form *webhook, GError **error)
{
    const char *old_secret = webhook->secret;
    if (!webhook_form_apply(webhook, call->body, error) || !webhook_save(call, webhook, error))
        return false;
    show(call, webhook, call->answer);
    if (webhook->secret != old_secret)
        webhook_form_show_secret(webhook, call->answer);
    return true;
}

bool webhooks_create(struct call *call, GError **error)
{
    g_autoptr(webhook_form_t) webhook = webhook_form_new(uuid_random(clock_now()));
    return apply_and_save(call, webhook, error);
}

bool webhooks_change(struct call *call, GError **error)
{
    g_autoptr(webhook_form_t) webhook = webhook_load(call, LOCKED, error);
    return webhook && apply_and_save(call, webhook, error);
}

bool webhooks_read(struct call *call, GError **error)
{
    g_autoptr(webhook_form_t) webhook = webhook_load(call, UNLOCKED, error);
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

    const struct webhook_form *last = has_more ? webhooks->pdata[webhooks->len - 1] : NULL;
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
    g_autoptr(webhook_form_t) webhook = webhook_load(call, LOCKED, error);
    int64_t now = clock_now();
    if (!webhook || !webhook_form_rotate(webhook, call->body, now, error) ||
        !webhook_save(call, webhook, error))
        return false;
    int64_t end = MAX(webhook->rotation_ends_at, now);
    webhook_form_show_secret(webhook, call->answer);
    json_set_time(call->answer, "activeAt",
                  webhook->signature.scheme == SIGNATURE_HMAC ? end : now);
    json_set_time(call->answer, "previousExpiresAt", end);
    return true;
}
