/* Moves records on from the retry topics as they fall due. */
#pragma once

#include "common/process/role.h"

extern const struct role_type scheduler_role;
