/* What a change did, for the audit trail: {"paused": {"from": false, "to": true}}. No secret is
 * among the values. The caller frees each result. No I/O. */
#pragma once

#include "common/fields/webhook.h"

/* For something new, `old` has the defaults. */
json_object *differences_of_fields(const struct field_table *table, const void *old,
                                   const void *object);

/* The same, which also knows what a URL can hide. */
json_object *differences_of_webhooks(const struct webhook *old, const struct webhook *webhook);

/* The members of `made` that the NULL-terminated list names, as changes from null. */
json_object *differences_of_new(json_object *made, const char *const *names);
