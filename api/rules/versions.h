/* During an upgrade, older processes run beside new ones and ignore the fields that they do not
 * know. A value that one of them would get wrong is refused until it has gone. No I/O. */
#pragma once

#include "api/rules/refusal.h"
#include "common/fields/table.h"

/* Whether the change from `old` to `object` sets a value that has a `since`. */
bool versions_matter(const struct field_table *table, const void *old, const void *object);

/* Refuses that change with 409 if this process cannot honour it. `process` is the name that it
 * gives to PostgreSQL: "hookfleet VERSION ROLE", or "hookfleet" alone from the first release. */
MUST_CHECK bool versions_check(const struct field_table *table, const void *old, const void *object,
                               const char *process, GError **error);
