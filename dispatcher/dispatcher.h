/* One HTTP attempt for each record on the deliveries topic. */
#pragma once

#include "common/process/role.h"

#define DISPATCHER_SETTINGS \
    (USES_KAFKA | USES(OPS_LISTEN) | USES(DATABASE_URL) | USES(SECRET_KEY) | \
     USES(ALLOW_NETWORKS) | USES(CA_FILE) | USES(PROXY) | USES(PROXY_RESOLVES) | \
     USES(DNS_SERVERS) | USES(MAX_SOCKETS) | USES(SEND_TRACEPARENT))

extern const struct role_type dispatcher_role;
