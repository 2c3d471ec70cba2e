/* `accounts erase` and `events erase`. */
#include "cli/client/action.h"

static int run_erase_account(const struct invocation *invocation)
{
    if (!invocation_option(invocation, "yes")) {
        command_fail("this erases the account and all its history for good; add --yes");
        return EXIT_USAGE;
    }
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "DELETE", "/v1/accounts/{}",
                                       .note = "Its deliveries have stopped. It is erased once "
                                               "`accounts show` no longer finds it."});
}

const struct command accounts_erase_command = {
    .name = "accounts erase",
    .operands = "ACCOUNT",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Erases an account, with its webhooks, keys, events and history.",
    .example = "hookfleet accounts erase acme --yes",
    .settings = USES_API,
    .options =
        (const struct command_option[]){{"yes", NULL, "it cannot be undone"}, JSON_OPTION, {0}},
    .run = run_erase_account,
};

static int run_erase_events(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "DELETE", .path = "/v1/events"});
}

const struct command events_erase_command = {
    .name = "events erase",
    .operands = "EVENT_ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Erases an event's bodies, and the answers to them.",
    .example = "hookfleet events erase evt_1",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = JSON_OPTION_ONLY,
    .operand_member = "eventId",
    .run = run_erase_events,
};
