/* What PostgreSQL adds to `status`. Every query reads a bounded number of rows through an index, so
 * it costs the same however long history is. */
#pragma once

#include "common/base/json.h"
#include "common/db/db.h"

/* A count of pending deliveries stops here. */
#define STATUS_MOST_PENDING 100000

/* Adds `historyAsOf`, `outboxSeconds`, `failing` and `backedUp`, or nothing if it fails. */
MUST_CHECK bool status_add_webhooks(struct db *db, json_object *status, GError **error);
