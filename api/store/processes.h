/* The fleet's running processes, as PostgreSQL sees them. */
#pragma once

#include "api/call.h"
#include "common/fields/field.h"

/* Refuses, with 409, a change from `old` to `object` that a running process cannot honour. For
 * something new, `old` has the defaults. It costs a query only if the change sets such a value. */
MUST_CHECK bool processes_can_honour(struct call *call, const struct field_table *table,
                                     const void *old, const void *object, GError **error);
