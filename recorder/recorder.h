/* Writes the results topic to PostgreSQL, and looks after old history. */
#pragma once

#include "common/process/role.h"

#define RECORDER_SETTINGS \
    (USES_KAFKA | USES(OPS_LISTEN) | USES(DATABASE_URL) | USES(RETENTION) | USES(RETRY_DELAYS) | \
     USES(NOTICE_ACCOUNT) | USES(DISABLE_AFTER) | USES(PAYLOAD_RETENTION))

extern const struct role_type recorder_role;
