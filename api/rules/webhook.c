#include "api/rules/webhook.h"

#include "api/rules/credentials.h"
#include "api/rules/destination.h"
#include "api/rules/members.h"
#include "api/rules/signing.h"
#include "common/base/clock.h"

struct webhook *webhook_blank(const char *account, int64_t now)
{
    struct webhook *blank = webhook_new_default();
    blank->id = uuid_random(now);
    blank->account = g_strdup(account);
    return blank;
}

/* Ordered webhooks have a router of their own, and each webhook must have exactly one. */
static bool check_ordering(const struct webhook *webhook, const struct webhook *old, GError **error)
{
    if (old->version && webhook->ordering != old->ordering)
        return refuse_conflict(error, "ordering", "cannot change; make another webhook");
    return !webhook->order_key || webhook->ordering == ORDERING_KEY ||
           refuse_field(error, "orderKey", "needs \"ordering\": \"key\"");
}

/* The table checks each field alone, and then come the rules that join several. Headers are
 * checked against the URL and the signature. */
struct webhook *webhook_change(const struct webhook *old, json_object *changes, GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_copy(old);
    bool is_sound = members_apply(&webhook_fields, webhook, changes, NULL, error) &&
                    check_ordering(webhook, old, error) &&
                    destination_settle_url(webhook, old, changes, error) &&
                    signing_settle(webhook, old, changes, error) &&
                    destination_settle_headers(webhook, old, changes, error) &&
                    credentials_settle(webhook, old, changes, clock_now(), error);
    return is_sound ? g_steal_pointer(&webhook) : NULL;
}

bool webhook_settle_put(const struct webhook *old, const char *name, json_object *body,
                        GError **error)
{
    static const char *const derived[] = {"publicKey", "health", "backlog"};
    for (size_t i = 0; i < G_N_ELEMENTS(derived); i++)
        json_object_object_del(body, derived[i]);
    members_drop_read_only(&webhook_fields, body);

    bool is_by_id = old && g_strcmp0(old->uid, name) != 0;
    const char *given = json_get_text(body, "uid");
    if (given && !is_by_id && strcmp(given, name) != 0)
        return refuse_field(error, "uid", "is not the one in the path; PATCH can change it");
    if (!given)
        json_set_text(body, "uid", is_by_id ? old->uid : name);
    return true;
}

void webhook_show(const struct webhook *webhook, int64_t now, json_object *out)
{
    fields_show(&webhook_fields, webhook, out);
    signing_show(webhook, now, out);
}
