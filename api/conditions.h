/* Lets a caller change an account or a webhook only if it is as the caller last saw it. */
#pragma once

#include "api/call.h"
#include "common/fields/field.h"

void conditions_add_etag(struct call *call, const struct field_table *table, const void *object);

/* `object` is locked, or NULL if it does not exist. */
MUST_CHECK bool conditions_check(const struct call *call, const struct field_table *table,
                                 const void *object, GError **error);

/* Has requests that may create the same thing take turns, until the transaction ends. A row that
 * does not exist yet cannot be locked. `uid` is NULL for the account itself. */
MUST_CHECK bool conditions_take_turn(struct call *call, const char *account, const char *uid,
                                     GError **error);
