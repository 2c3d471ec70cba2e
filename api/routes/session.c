/* GET /v1/session: who a token is. */
#include "api/routes/routes.h"

bool session_read(struct call *call, GError **error G_GNUC_UNUSED)
{
    json_set_text(call->answer, "kind", caller_kind_name(call->caller.kind));
    if (call->caller.kind == CALLER_TOKEN)
        scopes_show(call->caller.scopes, call->answer);
    json_set_text(call->answer, "accountId", call->caller.account);
    json_set_bool(call->answer, "readOnly", call->caller.read_only);
    json_set_time(call->answer, "expiresAt", call->caller.expires_at);
    return true;
}
