/* A value inside a JSON text, and what can be done with one without building a tree. No I/O. */
#pragma once

#include "common/base/json.h"
#include "common/json/scanner.h"

struct json_value {
    enum json_kind kind;
    struct span source; /* its exact bytes */
    struct span text;   /* a string's content, which may hold NULs and bad UTF-8; else `source` */
};

/* Orders two JSON numbers by their exact values, as strcmp() does texts: 1.0 equals 1e0, and
 * 9007199254740993 is above 9007199254740992. An exponent beyond 10^18 counts as that. */
int json_number_compare(struct span left, struct span right);

/* The source of each item of an array, as `struct span`s. `array` is the source of a JSON_ARRAY.
 * NULL if it has more than `most`. The caller frees the result. */
GArray *json_array_items(struct span array, size_t most);

/* Each gives the bytes as a JSON string, NULs included. What is not UTF-8 becomes U+FFFD. */
json_object *json_new_string(struct span bytes);
void json_append_string(GString *out, struct span bytes);
