/* Reads an event in any of its three forms (docs/events.md). No I/O. */
#pragma once

#include "common/base/text.h"

#define EVENT_MAX_BODY ((size_t)1024 * 1024)
#define EVENT_MAX_DEPTH 256

/* A record's value and the headers that matter; an absent header's data is NULL. */
struct event_source {
    struct span value;
    struct span content_type;
    struct span ce_id;
    struct span ce_type;
    struct span ce_account;
    bool has_ce; /* some header starts with ce_ */
};

/* Notes one of a record's headers, if it matters. Of two with one name, the later wins. */
void event_source_add_header(struct event_source *source, const char *name, struct span value);

struct event {
    char id[NAME_MAX_BYTES + 1]; /* empty only for a JSON event that needs event_give_id() */
    char account[NAME_MAX_BYTES + 1];
    char type[NAME_MAX_BYTES + 1];
    char content_type[NAME_MAX_BYTES + 1];
    struct span body; /* in the source's value, or in `storage` */
    void *storage;
};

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
