#include "api/store/audit.h"

#include "api/store/webhooks.h"

bool audit_add(struct call *call, const struct audit_entry *entry, GError **error)
{
    const struct caller *caller = &call->caller;
    call->is_audited = true;
    g_free(call->audited_account);
    call->audited_account = g_strdup(entry->account);
    return db_execute(
        call->db, error,
        "INSERT INTO hookfleet.audit (actor, actor_kind, actor_id, action, account_id, webhook_id,"
        " subject, changes) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        db_text(caller->name), db_text(caller_kind_name(caller->kind)), db_text(caller->id),
        db_text(entry->action), db_text(entry->account), db_uuid(entry->webhook),
        db_text(entry->subject), db_text(entry->changes ? json_text(entry->changes) : "{}"));
}

bool audit_run_route(struct call *call, GError **error)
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
