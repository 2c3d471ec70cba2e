#include "api/api.h"
#include "cli/command.h"

static int run(const struct invocation *invocation)
{
    return roles_run((const struct role_type *[]){&api_role, NULL}, invocation->settings);
}

const struct command api_command = {
    .name = "api",
    .summary = "Serves the REST API and the console.",
    .example = "hookfleet api --listen :8080",
    .settings = API_SETTINGS,
    .run = run,
};
