/* The columns of a file of accounts and webhooks: `account`, a webhook's fields, and an account's
 * with "account" before them, as in accountName. They follow from common/fields/. No I/O. */
#pragma once

#include "common/fields/field.h"

struct heading {
    char *name;
    const struct field *field; /* NULL for `account` */
    bool is_of_account;
};

/* In the order of an export; ends with a NULL name. */
const struct heading *headings_all(void);

/* Letter case, spaces, - and _ make no difference. NULL if there is none. */
const struct heading *heading_named(const char *name);

/* Whether a column that is no field can be passed over: it is in `ignored`, a list with commas
 * between or NULL, or its name says that it holds notes. Any other may be a field under another
 * name, and a webhook without its "Event types" would get every event. */
bool heading_is_ignored(const char *name, const char *ignored);

/* The name of the column that holds a field of the API. It may be `field` itself. */
const char *heading_of_field(const char *field, bool is_of_account);
