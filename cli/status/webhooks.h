/* What PostgreSQL adds to `status`. Every query reads a bounded number of rows through an index, so
 * it costs the same however long history is. */
#pragma once

#include "common/base/json.h"
#include "common/db/db.h"

/* A count of pending deliveries stops here. */
#define STATUS_MOST_PENDING 100000

/* Adds `historyAsOf`, `outboxSeconds`, and either `failing` and `backedUp` or, unless `account` is
 * NULL, what account.h says. It adds nothing if it fails. */
MUST_CHECK bool status_add_webhooks(struct db *db, const char *account, json_object *status,
                                    GError **error);
