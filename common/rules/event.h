/* Reads an event in any of its forms (docs/events.md). No I/O. */
#pragma once

#include "common/rules/event_parts.h"

/* Of CloudEvents headers other than the id, the type and the account. */
#define EVENT_MAX_ATTRIBUTES 64
#define EVENT_MAX_ATTRIBUTE_BYTES ((size_t)16 * 1024)

/* The media type of a CloudEvent that is one JSON object, with its attributes inside. */
#define EVENT_STRUCTURED_TYPE "application/cloudevents+json"

struct event_header {
    const char *name; /* what follows ce_ */
    struct span value;
};

/* A record's value and the headers that matter, all borrowed; an absent header's data is NULL. */
struct event_source {
    struct span value;
    struct span content_type;
    struct span ce_id;
    struct span ce_type;
    struct span ce_account;
    struct span rival_account;                        /* an earlier ce_accountid that differs */
    size_t other_count;                               /* may be more than `others` holds */
    struct event_header others[EVENT_MAX_ATTRIBUTES]; /* by name */
};

/* Notes one of a record's headers, if it matters. Of two with one name, the later wins. */
void event_source_add_header(struct event_source *source, const char *name, struct span value);

/* Whether it has a header that starts with ce_. */
bool event_source_has_ce(const struct event_source *source);

/* Whether the content type is EVENT_STRUCTURED_TYPE, with any parameters. */
bool event_is_structured(struct span content_type);

/* `default_account` may be NULL. An error says in plain words why the record is unusable. After
 * success, call event_clear(). */
MUST_CHECK bool event_parse(const struct event_source *source, const char *default_account,
                            struct event *event, GError **error);

/* Gives a JSON event that has no id this one, as the first member of its body. `id` must need no
 * escaping. */
void event_give_id(struct event *event, const char *id);

void event_clear(struct event *event);

/* Whether a type matches a name or a glob, in which `*` is any run of characters, dots too. */
bool event_type_matches(const char *pattern, const char *type);
