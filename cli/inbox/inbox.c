/* `inbox`: runs the role. */
#include "inbox/inbox.h"

#include "cli/options.h"
#include "common/process/runner.h"
#include "inbox/config/config.h"

static int run_inbox(const struct invocation *invocation)
{
    /* A mistake in the file is reported as one in any other setting is, before anything starts. */
    g_autoptr(GError) error = NULL;
    g_autoptr(inbox_config_t) config =
        inbox_config_load(invocation->settings->inbox_config, &error);
    if (!config)
        return usage_fail(error);
    return roles_run((const struct role_type *[]){&inbox_role, NULL}, invocation->settings);
}

const struct command inbox_command = {
    .name = "inbox",
    .summary = "Receives webhooks and hands each to your application once.\n"
               "It needs only PostgreSQL, and brings its own schema up to date.",
    .example = "hookfleet inbox --inbox-config inbox.json --listen :8080",
    .settings = USES(INBOX_CONFIG) | USES(DATABASE_URL) | USES(LISTEN) | USES(OPS_LISTEN) |
                USES(CA_FILE) | USES(PROXY),
    .run = run_inbox,
};
