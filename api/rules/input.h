/* Reads a request's JSON. Every error names the member. No I/O. */
#pragma once

#include "api/rules/refusal.h"

#define INPUT_MAX_BYTES ((size_t)64 * 1024)
#define INPUT_MAX_DEPTH 32
#define DESCRIPTION_MAX_CHARACTERS 1000

/* Reads an object; an empty body is an empty one. The caller frees it. */
json_object *input_parse(struct span body, GError **error);

/* Refuses members that are not in the NULL-terminated list, so that a typo is not ignored. */
MUST_CHECK bool input_allow(json_object *object, const char *const *names, GError **error);

/* NULL if the member is absent or null. */
json_object *input_member(json_object *object, const char *name);

/* Each of these leaves `value` alone if the member is absent or null. Text belongs to `object`. */
MUST_CHECK bool input_text(json_object *object, const char *name, long max_characters,
                           const char **value, GError **error);
MUST_CHECK bool input_bool(json_object *object, const char *name, bool *value, GError **error);
MUST_CHECK bool input_int(json_object *object, const char *name, int least, int most, int *value,
                          GError **error);
MUST_CHECK bool input_time(json_object *object, const char *name, int64_t *value, GError **error);

/* Whether the member is present, even as null. */
bool input_has(json_object *object, const char *name);
