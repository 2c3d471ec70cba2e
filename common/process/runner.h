/* Runs a process's roles, a thread each, beside the server that reports their health. */
#pragma once

#include "common/process/role.h"

/* Runs the roles in a NULL-terminated list to their end. Returns the exit status. */
int roles_run(const struct role_type *const *types, const struct settings *settings);
