#include "cli/command.h"

extern const struct command migrate_command;
extern const struct command topics_command;

const struct command *const commands[] = {
    &migrate_command,
    &topics_command,
    NULL,
};
