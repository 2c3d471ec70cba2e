/* One event in, one delivery for each subscribed webhook out. */
#pragma once

#include "common/process/role.h"

extern const struct role_type producer_role;
