/* The types that a field can have, each with its member's C type and what its limits mean. Where a
 * field has no default, a member of zero is null. No I/O. */
#pragma once

#include "common/fields/field.h"

/* text_types.c */
extern const struct field_type type_text;     /* char *, of `most` characters unless that is 0 */
extern const struct field_type type_name;     /* char *, that can be a segment of a path */
extern const struct field_type type_duration; /* char *, such as "72h", or "off" */
extern const struct field_type type_id;       /* struct uuid */
extern const struct field_type type_sealed;   /* GBytes *, from the vault; `rekey` covers it */

/* An enum, by its `choices`, which count from 1 if it has no default. One that a later release
 * stored gets a value past them, and keeps its name. */
extern const struct field_type type_choice;

/* selector_type.c */
extern const struct field_type type_selector; /* struct selector *, of `most` characters */

/* number_types.c */
extern const struct field_type type_flag;    /* bool */
extern const struct field_type type_integer; /* int, from `least` to `most` */
extern const struct field_type type_number;  /* double, the same */
extern const struct field_type type_seconds; /* int64_t, a duration in whole seconds, the same */
extern const struct field_type type_counter; /* int64_t */
extern const struct field_type type_time;    /* int64_t, an instant */

/* collection_types.c */
extern const struct field_type type_patterns;   /* char **, of 1 to `most` names or globs */
extern const struct field_type type_waits;      /* the waits of a struct retry_rules */
extern const struct field_type type_secret_map; /* json_object *, of `most` masked values */
extern const struct field_type type_metadata;   /* json_object *, of `most` members of any kind */

/* prefix_type.c */
extern const struct field_type type_prefixes; /* char **, of 1 to `most`; NULL for the default */

/* limits_type.c */
extern const struct field_type type_limits; /* json_object *, with every limit of an account */
