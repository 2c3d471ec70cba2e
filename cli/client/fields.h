/* Turns a command's options into the members of a request: --retry-policy into retryPolicy. Whether
 * a value is allowed is the API's to say. */
#pragma once

#include "cli/command.h"
#include "common/base/json.h"

enum field_type {
    FIELD_TEXT,
    FIELD_UPPER_CASE,
    FIELD_SECRET, /* from --NAME or --NAME-file */
    FIELD_NUMBER,
    FIELD_BOOL,
    FIELD_SWITCH,
    FIELD_TIME,
    FIELD_LIST, /* of texts, with commas between */
    FIELD_OBJECT,
};

struct field {
    const char *option;
    enum field_type type;
};

/* An object with a member for each field that was given; an empty value gives null. `fields` is
 * NULL, or ends with an entry whose option is NULL. The caller frees the result. */
json_object *fields_read(const struct invocation *invocation, const struct field *fields,
                         GError **error);
