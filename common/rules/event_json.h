/* Checks that a body is one JSON object, and finds its id, type and account without building a
 * tree. For event.c. */
#pragma once

#include "common/rules/event.h"

/* Fills in those of the three that the object has, and fails if it has no type. */
MUST_CHECK bool event_json_read(struct span body, struct event *event, GError **error);

/* Checks a name and copies it into one of an event's fields. */
MUST_CHECK bool event_name_copy(const char *what, struct span name, char *field, GError **error);
