/* Looks after old history, on a thread and a connection of its own: ends deliveries that can no
 * longer be alive as lost, drops whole days past RETENTION, and a day's bodies past
 * PAYLOAD_RETENTION. Any number may run at once. */
#pragma once

#include "common/process/settings.h"

typedef struct retention Retention;

/* Makes a pass at once, and then every minute. Uses DATABASE_URL and both retentions; `settings`
 * must outlive it. A PostgreSQL that is away, or has no schema yet, only delays it. */
Retention *retention_start(const struct settings *settings);

/* Waits for the statement in hand, and frees. */
void retention_stop(Retention *retention);
