/* Runs a command that stands for one route of the API. */
#pragma once

#include "cli/client/members.h"
#include "cli/client/session.h"
#include "cli/options.h"
#include "cli/output/table.h"

#define JSON_OPTION_ONLY ((const struct command_option[]){JSON_OPTION, {0}})
#define LIST_OPTIONS_ONLY ((const struct command_option[]){LIMIT_OPTIONS, JSON_OPTION, {0}})

struct action {
    enum session_scope scope;
    const char *method;
    const char *path;             /* each {} takes the next operand */
    const struct member *members; /* with the command's fields: the body, or for a GET the query */
    const struct column *columns; /* makes it a list, which takes LIMIT_OPTIONS */
    /* Prints the answer without --json, and returns the exit status. NULL prints its members. */
    int (*print)(const struct invocation *invocation, json_object *answer);
    const char *note; /* NULL, or said on standard error afterwards */
};

/* Returns the exit status. */
int action_run(const struct invocation *invocation, const struct action *action);
