/* Writes the results topic to PostgreSQL, and looks after old history. */
#pragma once

#include "common/process/role.h"

extern const struct role_type recorder_role;
