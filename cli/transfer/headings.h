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

/* The name of the column that holds a field of the API. It may be `field` itself. */
const char *heading_of_field(const char *field, bool is_of_account);
