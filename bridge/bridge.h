/* Turns records on the operator's own topics into events. */
#pragma once

#include "common/process/role.h"

#define BRIDGE_SETTINGS (USES_KAFKA | USES(OPS_LISTEN) | USES(BRIDGE_CONFIG) | USES(CA_FILE))

extern const struct role_type bridge_role;
