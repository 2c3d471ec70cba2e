#include "cli/command.h"

extern const struct command migrate_command;

const struct command *const commands[] = {
    &migrate_command,
    NULL,
};
