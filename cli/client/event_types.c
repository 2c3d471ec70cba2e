/* `event-types`: the catalogue that the operator writes and accounts read. */
#include "cli/client/action.h"

#define EVENT_TYPE "/v1/event-types/{}"
#define TAKES_NAME .operands = "NAME", .min_operands = 1, .max_operands = 1

static int run_list(const struct invocation *invocation)
{
    static const struct column columns[] = {{"NAME", "name"}, {"DESCRIPTION", "description"}, {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_ANY, "GET", "/v1/event-types", .columns = columns});
}

const struct command event_types_list_command = {
    .name = "event-types list",
    .summary = "Lists the catalogue of event types, by name.",
    .example = "hookfleet event-types list --all",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = LIST_OPTIONS_ONLY,
    .run = run_list,
};

static int run_show(const struct invocation *invocation)
{
    return action_run(invocation, &(struct action){SCOPE_ANY, "GET", .path = EVENT_TYPE});
}

const struct command event_types_show_command = {
    .name = "event-types show",
    TAKES_NAME,
    .summary = "Shows an event type, with its schema and example.",
    .example = "hookfleet event-types show invoice.paid --json",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options = JSON_OPTION_ONLY,
    .run = run_show,
};

static int run_put(const struct invocation *invocation)
{
    static const struct member members[] = {{"description", FORM_TEXT, AS_TYPED},
                                            {"schema", FORM_OBJECT, OR_FROM_FILE},
                                            {"example", FORM_JSON, OR_FROM_FILE},
                                            {0}};
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "PUT", EVENT_TYPE, .members = members});
}

const struct command event_types_put_command = {
    .name = "event-types put",
    TAKES_NAME,
    .summary = "Adds an event type to the catalogue, or replaces it whole.",
    .example = "hookfleet event-types put invoice.paid --example '{\"total\": 42}'",
    .settings = USES_API,
    .options =
        (const struct command_option[]){
            {"description", "TEXT", "when it is emitted"},
            {"schema", "JSON", "a JSON Schema of its data"},
            {"schema-file", "FILE", "the same, from a file"},
            {"example", "JSON", "its data, which a test event of this type gets"},
            {"example-file", "FILE", "the same, from a file"},
            JSON_OPTION,
            {0},
        },
    .run = run_put,
};

static int run_delete(const struct invocation *invocation)
{
    return action_run(invocation,
                      &(struct action){SCOPE_OPERATOR, "DELETE", EVENT_TYPE,
                                       .note = "It is out of the catalogue, and still delivered."});
}

const struct command event_types_delete_command = {
    .name = "event-types delete",
    TAKES_NAME,
    .summary = "Takes an event type out of the catalogue.",
    .example = "hookfleet event-types delete invoice.paid",
    .settings = USES_API,
    .options = JSON_OPTION_ONLY,
    .run = run_delete,
};
