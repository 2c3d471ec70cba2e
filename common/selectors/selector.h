/* A selector names one part of an event, such as {/data/id} (docs/selectors.md). No I/O.
 *
 *     pointer_set_add(set, selector->pointer);         for each selector, in advance
 *     struct event_parts event = {.body = json_body_of(bytes, set), .key = ...};
 *     struct json_value value = selector_get(selector, &event);
 *     json_body_clear(&event.body);
 */
#pragma once

#include "common/json/pointer_set.h"

/* A place that takes selectors says which kinds it knows, as a union of these. */
enum selector_kind {
    SELECT_POINTER = 1 << 0,
    SELECT_HEADER = 1 << 1,
    SELECT_KEY = 1 << 2,
    SELECT_TOPIC = 1 << 3,
    SELECT_ID = 1 << 4,
    SELECT_TYPE = 1 << 5,
    SELECT_ACCOUNT = 1 << 6,
    SELECT_NO_OTHER_HEADERS = 1 << 7, /* no kind: limits SELECT_HEADER to CloudEvents attributes */
};
#define SELECT_RECORD (SELECT_POINTER | SELECT_HEADER | SELECT_KEY | SELECT_TOPIC)
#define SELECT_NAMES (SELECT_ID | SELECT_TYPE | SELECT_ACCOUNT)

typedef struct selector {
    enum selector_kind kind;
    char *text;              /* in single braces, for messages */
    struct pointer *pointer; /* for SELECT_POINTER, else NULL */
    char *header;            /* for SELECT_HEADER, else NULL */
} selector_t;

/* One selector, with or without its braces. An error reads on from the name of what holds it. */
struct selector *selector_parse(const char *text, unsigned allowed_kinds, GError **error);
void selector_free(struct selector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selector_t, selector_free)

/* What selectors choose from. All is borrowed, and what the event lacks is left as zero. The body
 * is scanned once at most, and only if a pointer is asked for. */
struct event_parts {
    struct json_body body;
    struct span (*header)(void *context, const char *name); /* must ignore the name's case */
    void *header_context;
    struct span key;
    const char *topic;
    const char *id;
    const char *type;
    const char *account;
};

/* JSON_ABSENT if the event lacks it; a body that is not JSON lacks everything. A part that is not
 * in the body is a JSON_STRING with no `source`. */
struct json_value selector_get(const struct selector *selector, struct event_parts *event);
