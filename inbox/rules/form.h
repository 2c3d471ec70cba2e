/* Reads application/x-www-form-urlencoded text: a body, or a URL's query. No I/O. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#define FORM_MAX_FIELDS 10000

/* Decoded. Each is UTF-8 with no NUL. */
struct form_field {
    char *name;
    char *value;
};

/* `content_type` is the header's value, or NULL. */
bool form_is_named(const char *content_type);

/* The `struct form_field`s, in the order given. The caller frees the array. */
GArray *form_parse(struct span text, GError **error);

/* The first value under that name, or NULL. `fields` may be NULL. */
const char *form_get(const GArray *fields, const char *name);

/* The JSON in a lone field `payload`, as GitHub and Slack send it. Else an object of the fields,
 * in which a repeated one is a list. The caller frees it. */
GBytes *form_to_json(const GArray *fields);
