/* A filter says whether an event is wanted (docs/filters.md). Read-only once made, so threads share
 * it freely. No I/O.
 *
 *     filter_want(filter, set);                        for each filter, in advance
 *     struct event_parts event = {.body = json_body_of(bytes, set), .type = ...};
 *     filter_matches(filter, &event);                  for each filter, with one scan in all
 */
#pragma once

#include "common/base/json.h"
#include "common/selectors/selector.h"

#define FILTER_MAX_BYTES 16384 /* as compact JSON */
#define FILTER_MAX_DEPTH 8     /* of any, all and not */
#define FILTER_MAX_TESTS 100

typedef struct filter filter_t;

/* `value` should come from json_document_read(), which keeps numbers exact. An error starts with
 * `name` and the place within it. */
struct filter *filter_new(json_object *value, const char *name, unsigned allowed_kinds,
                          GError **error);
void filter_free(struct filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(filter_t, filter_free)

/* Adds its pointers to the set with which events will be read. `filter` may be NULL. */
void filter_want(const struct filter *filter, struct pointer_set *set);

/* The kinds of its selectors, together; 0 for NULL. */
unsigned filter_kinds(const struct filter *filter);

/* NULL matches every event. */
bool filter_matches(const struct filter *filter, struct event_parts *event);
