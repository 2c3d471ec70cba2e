#include "api/rules/webhook.h"

#include "api/rules/destination.h"
#include "api/rules/members.h"
#include "api/rules/signing.h"

/* The table checks each field alone, and then come the rules that join several. Headers are last,
 * since they are checked against the URL and the signature. */
struct webhook *webhook_change(const struct webhook *old, json_object *changes, GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_copy(old);
    bool is_sound = members_apply(&webhook_fields, webhook, changes, NULL, error) &&
                    destination_settle_url(webhook, old, changes, error) &&
                    signing_settle(webhook, old, changes, error) &&
                    destination_settle_headers(webhook, old, changes, error);
    return is_sound ? g_steal_pointer(&webhook) : NULL;
}

void webhook_show(const struct webhook *webhook, int64_t now, json_object *out)
{
    fields_show(&webhook_fields, webhook, out);
    signing_show(webhook, now, out);
}
