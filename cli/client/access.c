/* `tokens` and `audit`: who may act for the operator, and who did what. */
#include "cli/client/action.h"

static int run_create(const struct invocation *invocation)
{
    static const struct member members[] = {{"scopes", FORM_LIST, AS_TYPED}, {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "POST", "/v1/tokens", members,
                                       .note = "Keep the token now: it is never shown again."});
}

const struct command tokens_create_command = {
    .name = "tokens create",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Makes a token with some of the admin's rights.",
    .example = "hookfleet tokens create billing --scopes events:write",
    .settings = USES_API,
    .options =
        (const struct command_option[]){
            {"scopes", "LIST", "of events:write, accounts:read, accounts:write and links:write"},
            JSON_OPTION,
            {0},
        },
    .operand_member = "name",
    .run = run_create,
};

static int run_list(const struct invocation *invocation)
{
    static const struct column columns[] = {{"ID", "id"},
                                            {"NAME", "name"},
                                            {"ENDS IN", "hint"},
                                            {"CREATED", "createdAt"},
                                            {"REVOKED", "revokedAt"},
                                            {"SCOPES", "scopes"},
                                            {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "GET", "/v1/tokens", .columns = columns});
}

const struct command tokens_list_command = {
    .name = "tokens list",
    .summary = "Lists the operator's tokens.",
    .example = "hookfleet tokens list",
    .settings = USES_API,
    .options = LIST_OPTIONS_ONLY,
    .run = run_list,
};

static int run_revoke(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "DELETE", "/v1/tokens/{}",
                                                   .note = "The token is revoked."});
}

const struct command tokens_revoke_command = {
    .name = "tokens revoke",
    .operands = "TOKEN_ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Revokes a token, by the id that `tokens list` shows.",
    .example = "hookfleet tokens revoke \"$TOKEN_ID\"",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .run = run_revoke,
};

static int run_audit(const struct invocation *invocation)
{
    static const struct column columns[] = {{"AT", "at"},
                                            {"ACTOR", "actor"},
                                            {"ACTION", "action"},
                                            {"ACCOUNT", "accountId"},
                                            {"WEBHOOK", "webhookId"},
                                            {"CHANGES", "changes"},
                                            {0}};
    static const struct member members[] = {{"webhook-id", FORM_TEXT, AS_TYPED},
                                            {"action", FORM_TEXT, AS_TYPED},
                                            {"since", FORM_TIME, AS_TYPED},
                                            {"until", FORM_TIME, AS_TYPED},
                                            {0}};
    const struct settings *settings = invocation->settings;
    bool is_for_all = settings->admin_token && !settings->account && !settings->api_key;
    return action_run(invocation,
                      &(struct action){is_for_all ? SCOPE_OPERATOR : SCOPE_ACCOUNT, "GET",
                                       "/v1/audit", members, .columns = columns});
}

const struct command audit_command = {
    .name = "audit",
    .summary = "Lists who changed what, in one account or in all.",
    .example = "hookfleet audit --action webhook.update --since 7d",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"webhook-id", "ID", "only this webhook's"},
            {"action", "NAME", "only these, such as webhook.update"},
            {"since", "TIME", "only from this time on"},
            {"until", "TIME", "only before this time"},
            LIMIT_OPTIONS,
            JSON_OPTION,
            {0},
        },
    .run = run_audit,
};

static int run_revoke_links(const struct invocation *invocation)
{
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "DELETE", "/v1/accounts/{}/console-links",
                                       .note = "The account's links are revoked."});
}

const struct command accounts_revoke_links_command = {
    .name = "accounts revoke-links",
    .operands = "ACCOUNT",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Revokes every link to the console that an account has.",
    .example = "hookfleet accounts revoke-links acme",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .run = run_revoke_links,
};
