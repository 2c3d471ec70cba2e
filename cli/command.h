/* A command of the one binary. Each is defined beside its code and listed in commands.c. */
#pragma once

#include "common/fields/field.h"
#include "common/process/settings.h"

enum {
    EXIT_USAGE = 2
};

struct command_option {
    const char *name;        /* without its dashes */
    const char *placeholder; /* NULL for a switch */
    const char *help;
};

struct invocation {
    const struct command *command;
    const struct settings *settings;
    GHashTable *options; /* name -> value; "" for a switch */
    char **operands;
    int operand_count;
};

struct command {
    const char *name;     /* one word or two, such as "dead list" */
    const char *operands; /* for --help, such as "[FILE]"; NULL if it takes none */
    int min_operands;
    int max_operands;
    const char *summary;
    const char *example;
    setting_set settings;
    setting_set optional; /* those of them that other commands require, and this one does not */
    /* NULL, or gives the settings that the options in hand make needless. */
    setting_set (*needless)(const struct invocation *invocation);
    const struct command_option *options; /* NULL, or ends with an entry whose name is NULL */
    const struct field_table *fields; /* NULL, or a table whose settable fields are options too */
    const char *operand_member;       /* NULL, or the member that the first operand gives */
    int (*run)(const struct invocation *invocation); /* returns the exit status */
};

/* In the order of --help; ends with NULL. */
extern const struct command *const commands[];

/* An option's value, or NULL if it was not given. */
const char *invocation_option(const struct invocation *invocation, const char *name);

/* Prints a message for the user on standard error, and returns EXIT_FAILURE. */
int command_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Reads the arguments after the command's name, then runs it. argv[0] is ignored. */
int command_run(const struct command *command, int argc, char **argv);
