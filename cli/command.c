#include "cli/command.h"

#include "cli/field_text.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/fields/table.h"

#include <getopt.h>
#include <stdlib.h>

/* Above any character, which getopt_long returns for short options. */
enum {
    OWN_OPTION = 256,
    FIRST_SETTING
};

const char *invocation_option(const struct invocation *invocation, const char *name)
{
    return g_hash_table_lookup(invocation->options, name);
}

int command_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *printable = text_printable(span_of_text(message));
    fprintf(stderr, "hookfleet: %s\n", printable);
    return EXIT_FAILURE;
}

static int usage_error(const struct command *command, const char *problem, const char *subject)
{
    /* What follows an = may be a secret. */
    command_fail("%s %.*s; see `hookfleet %s --help`", problem, (int)strcspn(subject, "="), subject,
                 command->name);
    return EXIT_USAGE;
}

static void print_help(const struct command *command)
{
    printf("Usage: hookfleet %s [OPTION...]%s%s\n\n%s\n", command->name,
           command->operands ? " " : "", command->operands ? command->operands : "",
           command->summary);
    if (command->options)
        puts("\nOptions:");
    for (const struct command_option *own = command->options; own && own->name; own++)
        printf("  --%s%s%s\n      %s\n", own->name, own->placeholder ? " " : "",
               own->placeholder ? own->placeholder : "", own->help);
    puts("\nSettings, each a flag or an environment variable:");
    settings_print_help(command->settings | USES(LOG_LEVEL), command->optional, stdout);
    printf("\nExample:\n  %s\n", command->example);
}

static bool has_own_option(const struct command *command, const char *name)
{
    for (const struct command_option *own = command->options; own && own->name; own++) {
        if (strcmp(own->name, name) == 0)
            return true;
    }
    return false;
}

/* Every setting's flag is accepted, used or not, so that one list of flags can serve each role. All
 * but --account: whoever gives that expects it to narrow what the command does. */
static GArray *long_options(const struct command *command)
{
    GArray *options = g_array_new(TRUE, TRUE, sizeof(struct option));
    struct option help = {"help", no_argument, NULL, 'h'};
    g_array_append_val(options, help);
    for (const struct command_option *own = command->options; own && own->name; own++) {
        struct option option = {own->name, own->placeholder != NULL, NULL, OWN_OPTION};
        g_array_append_val(options, option);
    }
    for (int i = 0; i < SETTING_COUNT; i++) {
        struct option option = {setting_flag(i), required_argument, NULL, FIRST_SETTING + i};
        if (!has_own_option(command, option.name) &&
            (i != SETTING_ACCOUNT || command->settings & USES(ACCOUNT)))
            g_array_append_val(options, option);
    }
    return options;
}

static int load_and_run(const struct command *command, const char *const flags[SETTING_COUNT],
                        struct invocation *invocation)
{
    if (invocation->operand_count < command->min_operands)
        return usage_error(command, "expected", command->operands);
    if (invocation->operand_count > command->max_operands)
        return usage_error(command, "unexpected argument",
                           invocation->operands[command->max_operands]);

    g_autoptr(GError) error = NULL;
    setting_set used = command->settings & ~(command->needless ? command->needless(invocation) : 0);
    struct settings *settings =
        settings_load(used | USES(LOG_LEVEL), command->optional, flags, &error);
    if (!settings) {
        command_fail("%s", error->message);
        return EXIT_USAGE;
    }
    log_set_level(settings->log_level);
    log_set_role(command->name);
    invocation->settings = settings;
    int status = command->run(invocation);
    settings_free(settings);
    return status;
}

/* getopt_long takes any unique prefix, which would read --all as --allow-networks. */
static bool is_abbreviated(const char *word, const char *name)
{
    return strcspn(word, "=") < strlen("--") + strlen(name);
}

static int parse_and_run(const struct command *command, int argc, char **argv)
{
    g_autoptr(GArray) known = long_options(command);
    g_autoptr(GHashTable) options = g_hash_table_new(g_str_hash, g_str_equal);
    const struct option *table = &g_array_index(known, struct option, 0);
    const char *flags[SETTING_COUNT] = {0};

    int found = 0;
    int index = 0;
    while ((found = getopt_long(argc, argv, ":h", table, &index)) != -1) {
        if (found == 'h') {
            print_help(command);
            return EXIT_SUCCESS;
        }
        if (found < OWN_OPTION)
            return usage_error(command, found == ':' ? "a value must follow" : "unknown option",
                               argv[optind - 1]);
        const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
        if (is_abbreviated(word, table[index].name))
            return usage_error(command, "unknown option", word);
        /* A later setting overrides an earlier one, but nobody means to override a customer. */
        if (g_hash_table_contains(options, table[index].name) ||
            (found == FIRST_SETTING + SETTING_ACCOUNT && flags[SETTING_ACCOUNT]))
            return usage_error(command, "more than one", word);
        if (found == OWN_OPTION)
            g_hash_table_insert(options, (char *)table[index].name, optarg ? optarg : "");
        else
            flags[found - FIRST_SETTING] = optarg;
    }
    struct invocation invocation = {command, NULL, options, argv + optind, argc - optind};
    return load_and_run(command, flags, &invocation);
}

static void add_field_options(GArray *options, const struct field *field)
{
    g_autofree char *flag = field_text_flag(field->name);
    g_autofree char *file_flag = g_strconcat(flag, "-file", NULL);
    struct command_option both[] = {{g_intern_string(flag), field->placeholder, field->help},
                                    {g_intern_string(file_flag), "FILE", "the same, from a file"}};
    g_array_append_vals(options, both, field->traits & FIELD_SECRET ? 2 : 1);
}

int command_run(const struct command *command, int argc, char **argv)
{
    if (!command->fields)
        return parse_and_run(command, argc, argv);
    g_autoptr(GArray) options = g_array_new(TRUE, TRUE, sizeof(struct command_option));
    FOR_EACH_FIELD (field, command->fields) {
        if (field_is_settable(field) && g_strcmp0(field->name, command->operand_member) != 0)
            add_field_options(options, field);
    }
    for (const struct command_option *own = command->options; own && own->name; own++)
        g_array_append_val(options, *own);
    struct command whole = *command;
    whole.options = &g_array_index(options, struct command_option, 0);
    return parse_and_run(&whole, argc, argv);
}
