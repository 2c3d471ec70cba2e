#include "api/audited_route.h"

#include "api/store/audit.h"
#include "api/store/webhooks.h"

bool audited_route_run(struct call *call, GError **error)
{
    const struct route *route = call->route;
    if (!route->handle(call, error))
        return false;
    if (!route->action || call->is_audited)
        return true;
    struct audit_entry entry = {route->action, .subject = call->ids[0]};
    if (!strstr(route->path, "{webhookId}"))
        return audit_add(call, &entry, error);

    struct webhook_state webhook;
    entry =
        (struct audit_entry){route->action, call->caller.account, &webhook.id, call->ids[1], NULL};
    return webhook_find_state(call, UNLOCKED, &webhook, error) && audit_add(call, &entry, error);
}
