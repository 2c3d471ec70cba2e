/* Checks that a body is one JSON object, and finds its id, type and account without building a
 * tree. */
#pragma once

#include "common/rules/event_parts.h"

/* Fills in those of the three that the object has, and fails if it has no type. A structured
 * CloudEvent's source becomes an attribute. */
MUST_CHECK bool event_json_read(struct span body, bool is_structured, struct event *event,
                                GError **error);

/* Checks a name and copies it into one of an event's fields. */
MUST_CHECK bool event_name_copy(const char *what, struct span name, char *field, GError **error);

/* Fails, naming both places, if they give different accounts: to guess could send one customer's
 * event to another. */
MUST_CHECK bool event_accounts_agree(const char *place, struct span account,
                                     const char *other_place, struct span other, GError **error);
