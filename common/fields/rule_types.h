/* The types of a webhook's filter and template. Each is stored as compact JSON, and is held both so
 * and ready to run. No I/O. */
#pragma once

#include "common/fields/field.h"
#include "common/selectors/body_template.h"
#include "common/selectors/filter.h"

/* A record's key, topic and other headers are the operator's, and are not in the event log. */
#define SELECT_FOR_WEBHOOK (SELECT_POINTER | SELECT_NAMES | SELECT_HEADER | SELECT_NO_OTHER_HEADERS)

/* In both, `rule` is NULL beside a `text` if only a later release can read that. */
struct stored_filter {
    char *text;
    struct filter *rule;
};

struct stored_template {
    char *text;
    struct body_template *rule;
};

extern const struct field_type type_filter;   /* struct stored_filter */
extern const struct field_type type_template; /* struct stored_template */
