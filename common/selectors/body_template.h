/* A template makes the JSON that a webhook is sent, from the parts of an event (docs/filters.md).
 * It is used as a filter is (filter.h), and shares its scan. Read-only once made. No I/O. */
#pragma once

#include "common/base/json.h"
#include "common/selectors/selector.h"

#define BODY_TEMPLATE_MAX_BYTES 16384 /* as compact JSON */
#define BODY_TEMPLATE_MAX_DEPTH 16
#define BODY_TEMPLATE_MAX_SELECTORS 256
#define BODY_TEMPLATE_MAX_RESULT_BYTES 1048576

typedef struct body_template body_template_t;

/* `value` should come from json_document_read(), which keeps numbers exact. An error starts with
 * `name` and the place within it. */
struct body_template *body_template_new(json_object *value, const char *name,
                                        unsigned allowed_kinds, GError **error);
void body_template_free(struct body_template *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(body_template_t, body_template_free)

/* Adds its pointers to the set with which events will be read. `template` may be NULL. */
void body_template_want(const struct body_template *template, struct pointer_set *set);

/* Always valid JSON. The one way to fail is ERROR_TOO_LARGE. The caller frees the result. */
GBytes *body_template_fill(const struct body_template *template, struct event_parts *event,
                           GError **error);
