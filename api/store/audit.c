#include "api/store/audit.h"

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
