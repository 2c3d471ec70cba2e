/* `accounts`: the operator's commands for accounts, their keys and links to the console. */
#include "cli/client/action.h"
#include "cli/output/print.h"
#include "common/fields/account.h"

#include <stdlib.h>

#define ACCOUNT "/v1/accounts/{}"
#define TAKES_ACCOUNT .operands = "ACCOUNT", .min_operands = 1, .max_operands = 1
#define KEY_NOTE "Keep the key now: it is never shown again."

static int run_list(const struct invocation *invocation)
{
    static const struct column columns[] = {{"ID", "id"},
                                            {"REQUESTS/MIN", "requestsPerMinute"},
                                            {"CREATED", "createdAt"},
                                            {"NAME", "name"},
                                            {0}};
    static const struct member members[] = {{"search", FORM_TEXT, AS_TYPED}, {0}};
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "GET", "/v1/accounts", members,
                                                   .columns = columns});
}

const struct command accounts_list_command = {
    .name = "accounts list",
    .summary = "Lists the accounts, newest first.",
    .example = "hookfleet accounts list --all",
    .settings = USES_API,
    .options = (const struct command_option[]){{"search", "TEXT",
                                                "only those with this in their id or name"},
                                               LIMIT_OPTIONS,
                                               JSON_OPTION,
                                               {0}},
    .run = run_list,
};

static int run_show(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "GET", .path = ACCOUNT});
}

const struct command accounts_show_command = {
    .name = "accounts show",
    TAKES_ACCOUNT,
    .summary = "Shows an account.",
    .example = "hookfleet accounts show acme",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .run = run_show,
};

static int run_create(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "POST", "/v1/accounts",

                                                   .note = KEY_NOTE});
}

const struct command accounts_create_command = {
    .name = "accounts create",
    TAKES_ACCOUNT,
    .summary = "Creates an account, under the id that its events carry, and its first key.",
    .example = "hookfleet accounts create acme",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .fields = &account_fields,
    .operand_member = "id",
    .run = run_create,
};

static int run_update(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "PATCH", .path = ACCOUNT});
}

const struct command accounts_update_command = {
    .name = "accounts update",
    TAKES_ACCOUNT,
    .summary = "Changes an account.",
    .example = "hookfleet accounts update acme --requests-per-minute 600",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .fields = &account_fields,
    .run = run_update,
};

static int run_keys(const struct invocation *invocation)
{
    static const struct column columns[] = {{"ID", "id"},
                                            {"ENDS IN", "hint"},
                                            {"CREATED", "createdAt"},
                                            {"REVOKED", "revokedAt"},
                                            {"DESCRIPTION", "description"},
                                            {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "GET", ACCOUNT "/keys", .columns = columns});
}

const struct command accounts_keys_command = {
    .name = "accounts keys",
    TAKES_ACCOUNT,
    .summary = "Lists an account's keys.",
    .example = "hookfleet accounts keys acme",
    .settings = USES_API,
    .options = LIST_OPTIONS_ONLY,
    .run = run_keys,
};

static int run_add_key(const struct invocation *invocation)
{
    static const struct member members[] = {{"description", FORM_TEXT, AS_TYPED}, {0}};
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "POST", ACCOUNT "/keys",
                                                   .members = members, .note = KEY_NOTE});
}

const struct command accounts_add_key_command = {
    .name = "accounts add-key",
    TAKES_ACCOUNT,
    .summary = "Gives an account another key.",
    .example = "hookfleet accounts add-key acme --description 'billing service'",
    .settings = USES_API,
    .options = (const struct command_option[]){{"description", "TEXT", "what the key is for"},
                                               JSON_OPTION,
                                               {0}},
    .run = run_add_key,
};

static int run_revoke_key(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "DELETE", ACCOUNT "/keys/{}",
                                                   .note = "The key is revoked."});
}

const struct command accounts_revoke_key_command = {
    .name = "accounts revoke-key",
    .operands = "ACCOUNT KEY_ID",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Revokes a key, by the id that `accounts keys` shows.",
    .example = "hookfleet accounts revoke-key acme \"$KEY_ID\"",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .run = run_revoke_key,
};

static int print_link(const struct invocation *invocation, json_object *link)
{
    const char *base = invocation->settings->api_url;
    const char *path = json_get_text(link, "url");
    g_autofree char *url = g_build_path("/", base, path, NULL);
    print_line("%s", url);
    return EXIT_SUCCESS;
}

static int run_link(const struct invocation *invocation)
{
    static const struct member members[] = {{"read-only", FORM_FLAG, AS_SWITCH},
                                            {"actor", FORM_TEXT, AS_TYPED},
                                            {"expires-in-seconds", FORM_NUMBER, AS_TYPED},
                                            {0}};
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "POST", ACCOUNT "/console-links",
                                                   .members = members, .print = print_link});
}

const struct command accounts_link_command = {
    .name = "accounts link",
    TAKES_ACCOUNT,
    .summary = "Prints a short-lived link that opens the console as an account.",
    .example = "hookfleet accounts link acme --read-only",
    .settings = USES_API,
    .options =
        (const struct command_option[]){
            {"read-only", NULL, "let it change nothing"},
            {"actor", "TEXT", "who will use it, for the audit trail"},
            {"expires-in-seconds", "N", "how long it works (default: an hour)"},
            JSON_OPTION,
            {0},
        },
    .run = run_link,
};
