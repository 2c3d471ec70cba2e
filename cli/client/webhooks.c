/* `webhooks`: an account's endpoints. */
#include "cli/client/action.h"

#define WEBHOOK "/v1/webhooks/{}"
#define TAKES_WEBHOOK .operands = "WEBHOOK", .min_operands = 1, .max_operands = 1

#define SECRET_OPTIONS \
    {"secret", "SECRET", "a secret that the receiver has already; else one is made"}, \
    { \
        "secret-file", "FILE", "the same, from a file" \
    }

static const struct field webhook_fields[] = {
    {"url", FIELD_TEXT},
    {"description", FIELD_TEXT},
    {"events", FIELD_LIST},
    {"enabled", FIELD_BOOL},
    {"paused", FIELD_BOOL},
    {"active-from", FIELD_TIME},
    {"secret", FIELD_SECRET},
    {"signature", FIELD_TEXT},
    {"signed-content", FIELD_TEXT},
    {"signature-format", FIELD_TEXT},
    {"signature-header", FIELD_TEXT},
    {"timestamp-header", FIELD_TEXT},
    {"headers", FIELD_OBJECT},
    {"retry-policy", FIELD_TEXT},
    {"retry-delays", FIELD_LIST},
    {"honor-retry-after", FIELD_BOOL},
    {"timeout-seconds", FIELD_NUMBER},
    {"max-concurrency", FIELD_NUMBER},
    {"rate-per-second", FIELD_NUMBER},
    {0},
};

/* `webhooks create` takes the URL as its operand, so its options start at the second. */
static const struct command_option webhook_options[] = {
    {"url", "URL", "where to deliver"},
    {"description", "TEXT", "a note for people"},
    {"events", "LIST",
     "the types to deliver, as names or globs with commas between (default: all)"},
    {"enabled", "true|false", "when false, its deliveries are skipped"},
    {"paused", "true|false", "when true, its deliveries wait"},
    {"active-from", "TIME", "deliver no event from before this time"},
    SECRET_OPTIONS,
    {"signature", "SCHEME", "standard, ed25519 or hmac"},
    {"signed-content", "TEMPLATE", "for hmac, such as {timestamp}.{body}"},
    {"signature-format", "TEMPLATE", "for hmac, such as sha256={hex}"},
    {"signature-header", "NAME", "for hmac"},
    {"timestamp-header", "NAME", "for hmac"},
    {"headers", "JSON", "headers to add, as an object"},
    {"retry-policy", "POLICY", "standard or brief"},
    {"retry-delays", "LIST", "waits in place of the policy's, such as 30s,5m,1h"},
    {"honor-retry-after", "true|false", "let the endpoint's Retry-After lengthen a wait"},
    {"timeout-seconds", "N", "the deadline of each attempt"},
    {"max-concurrency", "N", "requests in flight at most"},
    {"rate-per-second", "N", "requests a second at most"},
    JSON_OPTION,
    {0},
};

static int run_list(const struct invocation *invocation)
{
    static const struct column columns[] = {{"ID", "id"},
                                            {"ENABLED", "enabled"},
                                            {"PAUSED", "paused"},
                                            {"URL", "url"},
                                            {"EVENTS", "events"},
                                            {"DESCRIPTION", "description"},
                                            {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_ACCOUNT, "GET", "/v1/webhooks", .columns = columns});
}

const struct command webhooks_list_command = {
    .name = "webhooks list",
    .summary = "Lists an account's webhooks, newest first.",
    .example = "hookfleet webhooks list --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = LIST_OPTIONS_ONLY,
    .run = run_list,
};

static int run_show(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "GET", .path = WEBHOOK});
}

const struct command webhooks_show_command = {
    .name = "webhooks show",
    TAKES_WEBHOOK,
    .summary = "Shows a webhook.",
    .example = "hookfleet webhooks show \"$WEBHOOK\" --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = JSON_OPTION_ONLY,
    .run = run_show,
};

static int run_create(const struct invocation *invocation)
{
    return action_run(invocation,
                      &(struct action){SCOPE_ACCOUNT, "POST", "/v1/webhooks",
                                       .operand_member = "url", .fields = webhook_fields});
}

const struct command webhooks_create_command = {
    .name = "webhooks create",
    .operands = "URL",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Creates a webhook, and shows its secret.",
    .example =
        "hookfleet webhooks create https://example.com/hooks --events 'invoice.*' --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = webhook_options + 1,
    .run = run_create,
};

static int run_update(const struct invocation *invocation)
{
    return action_run(invocation,
                      &(struct action){SCOPE_ACCOUNT, "PATCH", WEBHOOK, .fields = webhook_fields});
}

const struct command webhooks_update_command = {
    .name = "webhooks update",
    TAKES_WEBHOOK,
    .summary = "Changes a webhook.\nAn empty value, as in --events '', brings the default back.",
    .example = "hookfleet webhooks update \"$WEBHOOK\" --paused true --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = webhook_options,
    .run = run_update,
};

static int run_delete(const struct invocation *invocation)
{
    return action_run(
        invocation,
        &(struct action){SCOPE_ACCOUNT, "DELETE", WEBHOOK,
                         .note = "The webhook is deleted; its history stays readable."});
}

const struct command webhooks_delete_command = {
    .name = "webhooks delete",
    TAKES_WEBHOOK,
    .summary = "Deletes a webhook.",
    .example = "hookfleet webhooks delete \"$WEBHOOK\" --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = JSON_OPTION_ONLY,
    .run = run_delete,
};

static int run_test(const struct invocation *invocation)
{
    static const struct field fields[] = {{"type", FIELD_TEXT}, {"data", FIELD_OBJECT}, {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_ACCOUNT, "POST", WEBHOOK "/test", .fields = fields});
}

const struct command webhooks_test_command = {
    .name = "webhooks test",
    TAKES_WEBHOOK,
    .summary = "Sends a real, signed event to one webhook, and shows its delivery.",
    .example = "hookfleet webhooks test \"$WEBHOOK\" --data '{\"amount\": 42}' --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"type", "TYPE", "the event's type (default: webhook.test)"},
            {"data", "JSON", "the event's data, as an object"},
            JSON_OPTION,
            {0},
        },
    .run = run_test,
};

static int run_rotate(const struct invocation *invocation)
{
    static const struct field fields[] = {
        {"secret", FIELD_SECRET}, {"overlap-seconds", FIELD_NUMBER}, {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "POST", WEBHOOK "/rotate-secret",
                                                   .fields = fields});
}

const struct command webhooks_rotate_command = {
    .name = "webhooks rotate-secret",
    TAKES_WEBHOOK,
    .summary = "Gives a webhook a new secret, and shows it.",
    .example =
        "hookfleet webhooks rotate-secret \"$WEBHOOK\" --overlap-seconds 3600 --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            SECRET_OPTIONS,
            {"overlap-seconds", "N",
             "how long the old one still signs (default: a day; hmac has none)"},
            JSON_OPTION,
            {0},
        },
    .run = run_rotate,
};
