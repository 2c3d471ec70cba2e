/* What travels with an event beside its body. No I/O.
 *
 * Attributes are one text, the same in Kafka's records and in PostgreSQL, so the roles in between
 * pass them on unread. Each is a line, "name: value\n", percent-encoded to printable ASCII. Those
 * whose names start with ATTRIBUTE_SENT go to the endpoint as headers, as they stand. The others
 * are for the fleet itself, and a reader passes over names that it does not know. */
#pragma once

#include "common/base/span.h"

#define ATTRIBUTE_SENT "ce-"

struct attribute {
    struct span name;
    struct span value; /* encoded */
};

/* The name is `prefix` and then `name` in lower case. */
void attributes_add(GString *attributes, const char *prefix, const char *name, struct span value);

/* Reads the line at `rest`, and moves past it. False at the end, or if the line is malformed. */
bool attributes_next(const char **rest, struct attribute *attribute);

/* Whether every line is well formed. */
bool attributes_are_sound(const char *attributes);
