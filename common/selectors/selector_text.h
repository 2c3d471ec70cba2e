/* Text with selectors in it, such as "order.{header:action}" (docs/selectors.md). Read-only once
 * parsed, so threads share it freely. No I/O. */
#pragma once

#include "common/selectors/selector.h"

#define SELECTOR_TEXT_MAX_SELECTORS 64

enum braces {
    SINGLE_BRACES, /* every brace belongs to a selector */
    DOUBLE_BRACES, /* as in a template: a single brace is text, and {{{{ stands for {{ */
};

/* Has one of the two. */
struct text_part {
    char *literal;
    struct selector *selector;
};

typedef struct selector_text {
    char *text;     /* as it was written */
    unsigned kinds; /* of its selectors, together; 0 if it has none */
    size_t count;
    struct text_part *parts;
} selector_text_t;

/* An error reads on from the name of what holds the text. */
struct selector_text *selector_text_parse(const char *text, enum braces braces,
                                          unsigned allowed_kinds, GError **error);
void selector_text_free(struct selector_text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selector_text_t, selector_text_free)

/* Adds its pointers to the set with which events will be read. `text` may be NULL. */
void selector_text_want(const struct selector_text *text, struct pointer_set *set);

/* The selector, if the text is one selector and nothing else; else NULL. */
const struct selector *selector_text_single(const struct selector_text *text);

/* Appends the text with each selector filled in, and nothing for one that the event lacks. Fails,
 * with ERROR_TOO_LARGE, rather than make `out` longer than `limit`. */
MUST_CHECK bool selector_text_fill(const struct selector_text *text, struct event_parts *event,
                                   size_t limit, GString *out, GError **error);

/* Fills it in to make an id, a type or an account (name_check), in a `field` of NAME_MAX_BYTES + 1.
 * A selector that finds nothing or null is an error here, which names it. `what` starts the
 * message. */
MUST_CHECK bool selector_text_name(const struct selector_text *text, struct event_parts *event,
                                   const char *what, char *field, GError **error);
