/* ETags, and the headers that make a change depend on one. No I/O. */
#pragma once

#include "api/rules/refusal.h"
#include "common/fields/field.h"

/* A quoted tag that changes whenever the stored row does. The caller frees it. */
char *etag_of(const struct field_table *table, const void *object);

/* Refuses with 412 unless the values of If-Match and If-None-Match, each NULL if it is absent, hold
 * for `etag`. That is NULL for something that does not exist. */
MUST_CHECK bool etag_check(const char *etag, const char *if_match, const char *if_none_match,
                           GError **error);
