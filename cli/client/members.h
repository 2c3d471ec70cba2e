/* Turns a command's options into the members of a request: --retry-policy into retryPolicy. */
#pragma once

#include "cli/command.h"

enum member_style {
    AS_TYPED,
    IN_UPPER_CASE,
    OR_FROM_FILE, /* a secret or a document, from --NAME or --NAME-file */
    AS_SWITCH,
    IN_TLS, /* --tls-NAME-file holds NAME in `tls` */
};

struct member {
    const char *option;
    enum field_form form;
    enum member_style style;
};

/* An object with a member for each of `members` and of the command's fields that was given; an
 * empty value gives null. `members` is NULL, or ends with an entry whose option is NULL. The caller
 * frees the result. */
json_object *members_read(const struct invocation *invocation, const struct member *members,
                          GError **error);
