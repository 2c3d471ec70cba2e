/* `inbox`, and `inbox check`. */
#include "inbox/inbox.h"

#include "cli/options.h"
#include "cli/output/table.h"
#include "common/process/runner.h"
#include "inbox/config/config.h"

#include <stdlib.h>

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

static void add_source(struct table *table, const struct source *source)
{
    g_autofree char *route = g_strconcat("/in/", source->name, NULL);
    g_autoptr(GString) states = g_string_new(NULL);
    for (size_t i = 0; i < source->state_count; i++)
        g_string_append_printf(states, "%s%s", i ? " < " : "", source->states[i].name);

    table_add(table, route);
    table_add(table, source->id_pointer ? source->id_pointer->text : source->id_header);
    table_add(table, source->type_pointer ? source->type_pointer->text : source->type_header);
    table_add(table, source->subject_pointer ? source->subject_pointer->text : NULL);
    table_add(table, source->handler->function ? source->handler->function : "URL");
    table_add(table, states->len ? states->str : NULL);
    table_add(table, source->subject_lookup
                         ? (source->hookfleet_lookup ? "subjects, hookfleet" : "subjects")
                         : (source->hookfleet_lookup ? "hookfleet" : NULL));
}

static int run_check(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(inbox_config_t) config =
        inbox_config_load(invocation->settings->inbox_config, &error);
    if (!config)
        return usage_fail(error);
    struct table *table = table_new(
        (const char *[]){"ROUTE", "ID", "TYPE", "SUBJECT", "HANDLER", "STATES", "RECONCILE", NULL});
    for (size_t i = 0; i < config->source_count; i++)
        add_source(table, &config->sources[i]);
    table_print(table);
    return EXIT_SUCCESS;
}

const struct command inbox_check_command = {
    .name = "inbox check",
    .summary = "Checks the inbox's configuration file, and shows how it was read.",
    .example = "hookfleet inbox check --inbox-config inbox.json",
    .settings = USES(INBOX_CONFIG),
    .run = run_check,
};
