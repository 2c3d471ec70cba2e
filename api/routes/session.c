/* GET /v1/session: who a token is. */
#include "api/routes/routes.h"

bool session_read(struct call *call, GError **error G_GNUC_UNUSED)
{
    static const char *const kinds[] = {
        [CALLER_ADMIN] = "admin", [CALLER_KEY] = "key", [CALLER_LINK] = "link"};
    json_set_text(call->answer, "kind", kinds[call->caller.kind]);
    json_set_text(call->answer, "accountId", call->caller.account);
    json_set_bool(call->answer, "readOnly", call->caller.read_only);
    json_set_time(call->answer, "expiresAt", call->caller.expires_at);
    return true;
}
