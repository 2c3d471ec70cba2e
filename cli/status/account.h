/* What PostgreSQL adds to `status --account`. */
#pragma once

#include "common/base/json.h"
#include "common/db/db.h"

/* Adds `accountId` and `waiting`: a row for each webhook and cause, oldest first. Call it in a
 * transaction. An unknown account is ERROR_INVALID. */
MUST_CHECK bool status_add_account(struct db *db, const char *account, json_object *status,
                                   GError **error);
