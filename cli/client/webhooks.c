/* `webhooks`: an account's endpoints. */
#include "cli/client/action.h"
#include "common/fields/webhook.h"

#include <stdlib.h>

#define WEBHOOK "/v1/webhooks/{}"
#define TAKES_WEBHOOK .operands = "WEBHOOK", .min_operands = 1, .max_operands = 1

static int run_list(const struct invocation *invocation)
{
    static const struct column columns[] = {
        {"ID", "id"},         {"ENABLED", "enabled"},         {"PAUSED", "paused"}, {"URL", "url"},
        {"EVENTS", "events"}, {"DESCRIPTION", "description"}, {"UID", "uid"},       {0}};
    static const struct member members[] = {
        {"health", FORM_TEXT, AS_TYPED}, {"deleted", FORM_FLAG, AS_SWITCH}, {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "GET", "/v1/webhooks", members,
                                                   .columns = columns});
}

const struct command webhooks_list_command = {
    .name = "webhooks list",
    .summary = "Lists an account's webhooks, newest first.",
    .example = "hookfleet webhooks list --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"health", "LIST", "only those that are healthy, degraded, failing or idle"},
            {"deleted", NULL, "the deleted ones, in place of the others"},
            LIMIT_OPTIONS,
            JSON_OPTION,
            {0},
        },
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

static const struct member tls_files[] = {
    {"certificate", FORM_TEXT, IN_TLS}, {"key", FORM_TEXT, IN_TLS}, {"ca", FORM_TEXT, IN_TLS}, {0}};

static const struct command_option change_options[] = {
    {"tls-certificate-file", "FILE", "a client certificate; these three replace all of tls"},
    {"tls-key-file", "FILE", "its key"},
    {"tls-ca-file", "FILE", "the only roots to trust for the endpoint"},
    JSON_OPTION,
    {0},
};

static int run_create(const struct invocation *invocation)
{
    return action_run(
        invocation, &(struct action){SCOPE_ACCOUNT, "POST", "/v1/webhooks", .members = tls_files});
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
    .options = change_options,
    .fields = &webhook_fields,
    .operand_member = "url",
    .run = run_create,
};

static int run_update(const struct invocation *invocation)
{
    return action_run(invocation,
                      &(struct action){SCOPE_ACCOUNT, "PATCH", WEBHOOK, .members = tls_files});
}

const struct command webhooks_update_command = {
    .name = "webhooks update",
    TAKES_WEBHOOK,
    .summary = "Changes a webhook.\nAn empty value, as in --events '', brings the default back.",
    .example = "hookfleet webhooks update \"$WEBHOOK\" --paused true --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = change_options,
    .fields = &webhook_fields,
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
    static const struct member members[] = {
        {"type", FORM_TEXT, AS_TYPED}, {"data", FORM_OBJECT, AS_TYPED}, {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_ACCOUNT, "POST", WEBHOOK "/test", .members = members});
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
            {"data", "JSON", "the event's data, as an object (default: its type's example)"},
            JSON_OPTION,
            {0},
        },
    .run = run_test,
};

static int run_retry(const struct invocation *invocation)
{
    static const struct member members[] = {{"delivery-id", FORM_TEXT, AS_TYPED}, {0}};
    const char *delivery = invocation_option(invocation, "delivery-id");
    if (delivery && !*delivery) {
        command_fail("--delivery-id is empty; leave it out to take every retry");
        return EXIT_USAGE;
    }
    return action_run(
        invocation, &(struct action){SCOPE_ACCOUNT, "POST", WEBHOOK "/retry", .members = members});
}

const struct command webhooks_retry_command = {
    .name = "webhooks retry",
    TAKES_WEBHOOK,
    .summary = "Makes a webhook's waiting retries due now.",
    .example = "hookfleet webhooks retry \"$WEBHOOK\" --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"delivery-id", "ID", "only this delivery's"},
            JSON_OPTION,
            {0},
        },
    .run = run_retry,
};

static int print_preview(const struct invocation *invocation G_GNUC_UNUSED, json_object *answer)
{
    if (json_get_text(answer, "excludedBy"))
        return command_fail("nothing would be sent: the event does not match the webhook's %s",
                            json_get_text(answer, "excludedBy"));
    if (!json_get_text(answer, "payload"))
        return command_fail("nothing would be sent: %s", json_get_text(answer, "error"));
    puts(json_get_text(answer, "payload"));
    return EXIT_SUCCESS;
}

static int run_preview(const struct invocation *invocation)
{
    static const struct member members[] = {{"event", FORM_OBJECT, OR_FROM_FILE},
                                            {"filter", FORM_OBJECT, AS_TYPED},
                                            {"template", FORM_JSON, AS_TYPED},
                                            {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "POST", WEBHOOK "/preview",
                                                   .members = members, .print = print_preview});
}

const struct command webhooks_preview_command = {
    .name = "webhooks preview",
    TAKES_WEBHOOK,
    .summary = "Prints what a webhook would be sent for an event, or fails if nothing.",
    .example = "hookfleet webhooks preview \"$WEBHOOK\" --event-file event.json --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"event", "JSON", "the event"},
            {"event-file", "FILE", "the same, from a file"},
            {"filter", "JSON", "a filter to try in place of the webhook's"},
            {"template", "JSON", "a template to try in place of the webhook's"},
            JSON_OPTION,
            {0},
        },
    .run = run_preview,
};

static int run_rotate(const struct invocation *invocation)
{
    static const struct member members[] = {
        {"secret", FORM_TEXT, OR_FROM_FILE}, {"overlap-seconds", FORM_NUMBER, AS_TYPED}, {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "POST", WEBHOOK "/rotate-secret",
                                                   .members = members});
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
            {"secret", "SECRET", "a secret that the receiver has already; else one is made"},
            {"secret-file", "FILE", "the same, from a file"},
            {"overlap-seconds", "N",
             "how long the old one still signs (default: a day; hmac has none)"},
            JSON_OPTION,
            {0},
        },
    .run = run_rotate,
};
