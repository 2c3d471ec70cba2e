/* `inbox check`: of the configuration file, and of a captured request. */
#include "cli/inbox/explain.h"
#include "cli/options.h"
#include "cli/output/table.h"
#include "common/base/clock.h"

#include <stdlib.h>

static void add_source(struct table *table, const struct source *source)
{
    g_autofree char *route = g_strconcat(SOURCE_ROUTE, source->name, NULL);
    g_autoptr(GString) states = g_string_new(NULL);
    for (size_t i = 0; i < source->state_count; i++)
        g_string_append_printf(states, "%s%s", i ? " < " : "", source->states[i].name);

    table_add(table, route);
    table_add(table, source->id_pointer ? source->id_pointer->text : source->id_header);
    table_add(table, source->type_pointer ? source->type_pointer->text : source->type_header);
    table_add(table, source_subject_place(source));
    table_add(table, source->handler->function ? source->handler->function : "URL");
    table_add(table, states->len ? states->str : NULL);
    table_add(table, source->subject_lookup
                         ? (source->hookfleet_lookup ? "subjects, hookfleet" : "subjects")
                         : (source->hookfleet_lookup ? "hookfleet" : NULL));
}

static int show_sources(const struct inbox_config *config)
{
    struct table *table = table_new(
        (const char *[]){"ROUTE", "ID", "TYPE", "SUBJECT", "HANDLER", "STATES", "RECONCILE", NULL});
    for (size_t i = 0; i < config->source_count; i++)
        add_source(table, &config->sources[i]);
    table_print(table);
    return EXIT_SUCCESS;
}

/* The one that --source names, or else the request's path. */
static const struct source *find_source(const struct inbox_config *config, const char *name,
                                        const char *path, GError **error)
{
    for (size_t i = 0; i < config->source_count; i++) {
        const struct source *source = &config->sources[i];
        g_autofree char *route = g_strconcat(SOURCE_ROUTE, source->name, "/", NULL);
        bool is_at_path = g_str_has_prefix(route, path) && strlen(path) + 1 >= strlen(route);
        if (name ? strcmp(name, source->name) == 0 : is_at_path)
            return source;
    }
    if (name)
        error_report(error, ERROR_INVALID, "there is no source %s", name);
    else
        error_report(error, ERROR_INVALID, "the request's path names no source: give --source");
    return NULL;
}

static int check_request(const struct invocation *invocation, const struct inbox_config *config,
                         const char *file)
{
    g_autoptr(GError) error = NULL;
    int64_t now = clock_now();
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!option_time(invocation, "at", &now, &error) ||
        !g_file_get_contents(strcmp(file, "-") == 0 ? "/dev/stdin" : file, &bytes, &size, &error))
        return usage_fail(error);
    g_autoptr(capture_t) capture = capture_parse(span_of(bytes, size), &error);
    if (!capture) {
        g_prefix_error(&error, "%s: ", file);
        return usage_fail(error);
    }
    const struct source *source =
        find_source(config, invocation_option(invocation, "source"), capture->path, &error);
    if (!source)
        return usage_fail(error);
    return explain_request(config, source, capture, now) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_check(const struct invocation *invocation)
{
    const char *file = invocation_option(invocation, "request");
    if (!file && (invocation_option(invocation, "source") || invocation_option(invocation, "at"))) {
        command_fail("--source and --at need --request");
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(inbox_config_t) config =
        inbox_config_load(invocation->settings->inbox_config, &error);
    if (!config)
        return usage_fail(error);
    return file ? check_request(invocation, config, file) : show_sources(config);
}

const struct command inbox_check_command = {
    .name = "inbox check",
    .summary = "Checks the inbox's configuration file, and shows how it was read.\n"
               "With --request, says why a captured request does or does not verify.",
    .example = "hookfleet inbox check --inbox-config inbox.json --request captured.http",
    .settings = USES(INBOX_CONFIG),
    .options =
        (const struct command_option[]){
            {"request", "FILE", "a request as it was sent, with its headers; - for standard input"},
            {"source", "NAME", "the source to check it for (default: the one in its path)"},
            {"at", "TIME", "when it arrived: RFC 3339, or a duration ago (default: now)"},
            {0},
        },
    .run = run_check,
};
