/* Turns an authentic body into the row that the store keeps. It cannot fail: whatever is wrong with
 * a body makes the row dead. No I/O. */
#pragma once

#include "inbox/config/source.h"

#define ORIGIN_WEBHOOK "webhook"
#define ORIGIN_LOOKUP "lookup"
#define ORIGIN_HOOKFLEET "hookfleet"

/* As inbox.store_events() joins a type to an id that is taken. */
#define TYPE_JOINT "#"

/* An empty text stands for none. */
struct arrival {
    const struct source *source;
    const char *origin;
    char id[NAME_MAX_BYTES + 1];
    char type[NAME_MAX_BYTES + 1];
    bool type_is_in_body; /* and so is signed, as no header is */
    char subject[NAME_MAX_BYTES + 1];
    char ce_source[NAME_MAX_BYTES + 1]; /* a CloudEvent's */
    char problem[NAME_MAX_BYTES + 1];   /* why it is dead */
    struct span raw;                    /* borrowed */
    const char *headers;                /* borrowed: a JSON object of those to forward, or NULL */
};

/* What came beside the body; any may be NULL. The first three are used only if the source has
 * no pointer for them. */
struct arrival_labels {
    const char *id;
    const char *type;
    const char *subject;
    const char *ce_id; /* a binary CloudEvent's. Its id and type serve where there is no other */
    const char *ce_type;
    const char *ce_source;
    const char *headers;
    const char *problem; /* already found with the body */
};

/* An event with no id is named by its body's hash. */
void arrival_read(struct arrival *arrival, const struct source *source, const char *origin,
                  struct span body, struct arrival_labels labels);

/* The same for a provider's answer about a subject. An equal answer gets the same id, for as long
 * as its status leads to the same state. */
void arrival_read_lookup(struct arrival *arrival, const struct source *source, const char *subject,
                         struct span answer);
