/* Moves records on from the retry topics as they fall due. */
#pragma once

#include "common/process/role.h"

#define SCHEDULER_SETTINGS (USES_KAFKA | USES(OPS_LISTEN))

extern const struct role_type scheduler_role;
