#include "cli/command.h"

extern const struct command migrate_command;
extern const struct command topics_command;
extern const struct command emit_command;
extern const struct command listen_command;
extern const struct command dead_list_command;
extern const struct command dead_replay_command;
extern const struct command rekey_command;

const struct command *const commands[] = {
    &migrate_command,   &topics_command,      &emit_command,  &listen_command,
    &dead_list_command, &dead_replay_command, &rekey_command, NULL,
};
