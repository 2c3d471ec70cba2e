/* One event in, one delivery for each subscribed webhook out. */
#pragma once

#include "common/process/role.h"

#define PRODUCER_SETTINGS \
    (USES_KAFKA | USES(OPS_LISTEN) | USES(DATABASE_URL) | USES(DEFAULT_ACCOUNT) | \
     USES(UNKNOWN_ACCOUNTS))

extern const struct role_type producer_role;
