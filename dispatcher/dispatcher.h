/* One HTTP attempt for each record on the deliveries topic. */
#pragma once

#include "common/process/role.h"

extern const struct role_type dispatcher_role;
