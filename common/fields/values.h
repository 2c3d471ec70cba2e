/* Reads one JSON value that comes from outside. An error reads on from the name of what holds the
 * value, as in "must be true or false". No I/O. */
#pragma once

#include "common/base/json.h"

/* A string's bytes; absent for any other kind of value. */
struct span value_span(json_object *given);

bool value_is_number(json_object *given);

/* The text belongs to `given`. */
MUST_CHECK bool value_text(json_object *given, long max_characters, const char **text,
                           GError **error);
MUST_CHECK bool value_flag(json_object *given, bool *flag, GError **error);
MUST_CHECK bool value_integer(json_object *given, int least, int most, int *integer,
                              GError **error);
MUST_CHECK bool value_number(json_object *given, double least, double most, double *number,
                             GError **error);
MUST_CHECK bool value_time(json_object *given, int64_t *instant, GError **error);
