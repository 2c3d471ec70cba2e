/* What an event consists of, whichever form it came in. event.h reads one. */
#pragma once

#include "common/base/text.h"

#define EVENT_MAX_BODY ((size_t)1024 * 1024)
#define EVENT_MAX_KEY 1024 /* bytes of a Kafka key that the API or `emit` gives it */
#define EVENT_MAX_DEPTH 256

struct event {
    char id[NAME_MAX_BYTES + 1]; /* empty only for a JSON event that needs event_give_id() */
    char account[NAME_MAX_BYTES + 1];
    char type[NAME_MAX_BYTES + 1];
    char content_type[NAME_MAX_BYTES + 1];
    struct span body;     /* in the source's value, or in `storage` */
    char *attributes;     /* see attributes.h; NULL if there are none */
    bool has_specversion; /* the JSON form, with the member that marks a CloudEvent */
    void *storage;
};
