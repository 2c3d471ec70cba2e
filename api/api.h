/* The REST API (docs/api.md, proto/openapi.yaml).
 *
 * server.c takes each request to its route in routes/. Those lean on rules/, which has no I/O, and
 * on store/, which has the SQL that several routes share. */
#pragma once

#include "common/process/role.h"

#define API_SETTINGS \
    (USES_KAFKA | USES(DATABASE_URL) | USES(SECRET_KEY) | USES(ADMIN_TOKEN) | \
     USES(ADMIN_TOKEN_PREVIOUS) | USES(LISTEN) | USES(PUBLIC_LISTEN) | USES(OPS_LISTEN) | \
     USES(DEFAULT_ACCOUNT) | USES(WEBHOOK_DEFAULTS) | USES(CONSOLE_CONFIG))

extern const struct role_type api_role;
