/* Finds which of many names and globs an event's type matches, as event_type_matches() would. A
 * pattern costs nothing past the point at which the type parts from it, and patterns that begin
 * alike are followed as one. No I/O. */
#pragma once

#include <glib.h>

struct pattern_index;

/* `lists` has each owner's patterns, ended by NULL; a NULL list takes every type. The patterns must
 * outlast the index. */
struct pattern_index *pattern_index_new(char **const *lists, guint owners);
void pattern_index_free(struct pattern_index *index);

/* The numbers (guint) of the owners with a pattern that matches, once each; borrowed until the next
 * call. */
const GArray *pattern_index_match(struct pattern_index *index, const char *type);
