/* A request's `events`, the names and globs of the types it wants, in a form for SQL. No I/O. */
#pragma once

#include "api/rules/refusal.h"

/* Holds for a row whose event_type matches the patterns in that parameter, or if it is NULL. */
#define TYPE_MATCHES(parameter) \
    "(" parameter "::text IS NULL OR event_type LIKE ANY(string_to_array(" parameter ", E'\\n')))"

/* From sound names. The caller frees the result. */
char *type_patterns_new(char *const *names);

/* Each checks the names first, and leaves `patterns` alone if there are none. */
MUST_CHECK bool type_patterns_of_list(char *const *names, char **patterns, GError **error);
MUST_CHECK bool type_patterns_of_request(json_object *request, char **patterns, GError **error);
