/* `deliveries`: the history. */
#include "cli/client/action.h"
#include "cli/output/print.h"

#include <stdlib.h>
#include <unistd.h>

#define DELIVERIES "/v1/webhooks/{}/deliveries"
#define TAKES_DELIVERY .operands = "WEBHOOK DELIVERY", .min_operands = 2, .max_operands = 2

static int run_list(const struct invocation *invocation)
{
    static const struct member members[] = {{"status", FORM_TEXT, IN_UPPER_CASE},
                                            {"event", FORM_TEXT, AS_TYPED},
                                            {"event-id", FORM_TEXT, AS_TYPED},
                                            {"since", FORM_TIME, AS_TYPED},
                                            {"until", FORM_TIME, AS_TYPED},
                                            {"unresolved", FORM_FLAG, AS_SWITCH},
                                            {0}};
    static const struct column columns[] = {
        {"ID", "id"},         {"CREATED", "createdAt"},      {"STATUS", "status"},
        {"REASON", "reason"}, {"WAITING FOR", "waitingFor"}, {"ATTEMPTS", "attemptCount"},
        {"EVENT", "event"},   {"EVENT ID", "eventId"},       {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "GET", DELIVERIES,
                                                   .members = members, .columns = columns});
}

const struct command deliveries_list_command = {
    .name = "deliveries list",
    .operands = "WEBHOOK",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Lists a webhook's deliveries, newest first.",
    .example = "hookfleet deliveries list \"$WEBHOOK\" --status failed --since 2h --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"status", "STATUS", "pending, delivered, failed or skipped"},
            {"event", "TYPE", "only events of this type"},
            {"event-id", "ID", "only this event"},
            {"since", "TIME", "an RFC 3339 time, or how long ago, such as 2h"},
            {"until", "TIME", "the same, for the end"},
            {"unresolved", NULL, "only events with no delivered or pending delivery"},
            LIMIT_OPTIONS,
            JSON_OPTION,
            {0},
        },
    .run = run_list,
};

static const struct column trace_columns[] = {
    {"ACCOUNT", "accountId"},      {"WEBHOOK", "webhookId"},     {"ID", "id"},
    {"CREATED", "createdAt"},      {"STATUS", "status"},         {"REASON", "reason"},
    {"WAITING FOR", "waitingFor"}, {"ATTEMPTS", "attemptCount"}, {0}};

static int print_trace(const struct invocation *invocation G_GNUC_UNUSED, json_object *page)
{
    json_object *unmatched = json_object_object_get(page, "unmatched");
    print_rows(json_object_object_get(page, "data"), trace_columns, "None.");
    for (size_t i = 0; unmatched && i < json_object_array_length(unmatched); i++) {
        json_object *event = json_object_array_get_idx(unmatched, i);
        print_line("It arrived at %s for %s as %s, and matched no webhook.",
                   json_get_text(event, "createdAt"), json_get_text(event, "accountId"),
                   json_get_text(event, "type"));
    }
    return EXIT_SUCCESS;
}

static int run_trace(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_OPERATOR, "GET", "/v1/deliveries",
                                                   .columns = trace_columns, .print = print_trace});
}

const struct command deliveries_trace_command = {
    .name = "deliveries trace",
    .operands = "EVENT_ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Shows where an event went, across accounts.",
    .example = "hookfleet deliveries trace evt_1042",
    .settings = USES_API,
    .options = LIST_OPTIONS_ONLY,
    .operand_member = "eventId",
    .run = run_trace,
};

static int print_payload(struct span payload)
{
    if (!payload.data)
        return command_fail(
            "the history does not have this delivery's body yet, or has dropped it");
    if (isatty(STDOUT_FILENO))
        print_block(payload);
    else
        fwrite(payload.data, 1, payload.size, stdout);
    return EXIT_SUCCESS;
}

static int print_delivery(const struct invocation *invocation, json_object *delivery)
{
    static const struct column columns[] = {{"ATTEMPT", "number"},
                                            {"STARTED", "startedAt"},
                                            {"MS", "durationMs"},
                                            {"HTTP", "httpStatus"},
                                            {"ERROR", "error"},
                                            {"DETAIL", "errorDetail"},
                                            {"RESPONSE", "responseSnippet"},
                                            {0}};
    g_autoptr(GBytes) payload = json_get_bytes(delivery, "payload");
    if (invocation_option(invocation, "payload"))
        return print_payload(span_of_bytes(payload));

    g_autoptr(json_object) attempts = json_object_get(json_object_object_get(delivery, "attempts"));
    json_object_object_del(delivery, "attempts");
    json_object_object_del(delivery, "payload");
    json_object_object_del(delivery, "payloadBase64");
    print_members(delivery);
    putchar('\n');
    print_rows(attempts, columns, "No attempt has been made.");
    if (payload) {
        puts("\nPayload:");
        print_block(span_of_bytes(payload));
    }
    return EXIT_SUCCESS;
}

static int run_show(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "GET", DELIVERIES "/{}",
                                                   .print = print_delivery});
}

const struct command deliveries_show_command = {
    .name = "deliveries show",
    TAKES_DELIVERY,
    .summary = "Shows a delivery with its attempts and its payload.",
    .example = "hookfleet deliveries show \"$WEBHOOK\" \"$DELIVERY\" --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"payload", NULL, "print only the body: byte for byte, unless to a terminal"},
            JSON_OPTION,
            {0},
        },
    .run = run_show,
};

static int run_resend(const struct invocation *invocation)
{
    static const struct member members[] = {{"force", FORM_FLAG, AS_SWITCH}, {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "POST", DELIVERIES "/{}/resend",
                                                   .members = members});
}

const struct command deliveries_resend_command = {
    .name = "deliveries resend",
    TAKES_DELIVERY,
    .summary = "Sends a failed or skipped delivery's event again, and shows the new delivery.",
    .example = "hookfleet deliveries resend \"$WEBHOOK\" \"$DELIVERY\" --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"force", NULL, "even if it was delivered"},
            JSON_OPTION,
            {0},
        },
    .run = run_resend,
};
