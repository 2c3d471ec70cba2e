/* What is stored of an account, and the table of its fields. No I/O. */
#pragma once

#include "common/fields/field.h"

/* It owns what its members point to. */
typedef struct account_settings {
    char *id;
    int64_t version; /* set once, when it is made, so it orders the list */
    char *name;
    json_object *metadata;
    int requests_per_minute;
    bool enabled;
    json_object *limits;
    bool erasing;
    int64_t kafka_copies_expire_at;
    int64_t created_at;
} account_settings_t;

extern const struct field_table account_fields;

/* With every default. */
struct account_settings *account_settings_new(void);
void account_settings_free(struct account_settings *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(account_settings_t, account_settings_free)
