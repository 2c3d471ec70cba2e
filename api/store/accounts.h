/* Accounts in PostgreSQL. */
#pragma once

#include "api/call.h"
#include "api/store/locking.h"
#include "common/fields/account.h"

/* Sets `account`, which the caller frees, or leaves it NULL if there is none. */
MUST_CHECK bool account_find(struct call *call, const char *id, enum locking locking,
                             struct account_settings **account, GError **error);

/* Up to `limit` accounts from before a version, newest first, as rows for account_read_row(). Each
 * starts with its version. `search`, unless it is empty, is in their id or name, in any case. */
PGresult *account_select_page(struct call *call, int64_t before, int limit, const char *search,
                              GError **error);
struct account_settings *account_read_row(const PGresult *rows, int row);

/* Stores `account`, which was made from `old`. It is new if `old` is NULL. */
MUST_CHECK bool account_save(struct call *call, const struct account_settings *old,
                             struct account_settings *account, GError **error);
