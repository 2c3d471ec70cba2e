/* Applies a request's members to any struct that a table of fields describes. No I/O. */
#pragma once

#include "api/rules/input.h"
#include "common/fields/table.h"

/* Each member replaces the old value whole, and null restores the default. A member that is not a
 * settable field is refused, unless it is `also`, which the caller reads. After a failure `object`
 * is partly changed. */
MUST_CHECK bool members_apply(const struct field_table *table, void *object, json_object *changes,
                              const char *also, GError **error);

/* Removes the members that only an answer has, so that what was read can be put back. */
void members_drop_read_only(const struct field_table *table, json_object *request);

/* Adds a null for each settable field that the request does not name. */
void members_add_nulls(const struct field_table *table, json_object *request);
