/* Turns an authentic body into the row that the store keeps. It cannot fail: whatever is wrong with
 * a body makes the row dead. No I/O. */
#pragma once

#include "inbox/config/config.h"

#define ORIGIN_WEBHOOK "webhook"
#define ORIGIN_LOOKUP "lookup"
#define ORIGIN_HOOKFLEET "hookfleet"

#define SECOND_ID_JOINT "#"

/* An empty text stands for none. */
struct arrival {
    const struct source *source;
    const char *origin;
    char id[NAME_MAX_BYTES + 1];
    char type[NAME_MAX_BYTES + 1];
    char subject[NAME_MAX_BYTES + 1];
    char problem[NAME_MAX_BYTES + 1]; /* why it is dead */
    struct span raw;                  /* borrowed */
};

/* What came beside the body; either may be NULL. Each is used only if the source has no pointer for
 * it. */
struct arrival_labels {
    const char *id;
    const char *type;
};

void arrival_read(struct arrival *arrival, const struct source *source, const char *origin,
                  struct span body, struct arrival_labels labels);

/* The same for a provider's answer about a subject. An equal answer gets the same id, for as long
 * as its status leads to the same state. */
void arrival_read_lookup(struct arrival *arrival, const struct source *source, const char *subject,
                         struct span answer);

/* The id to store it under if its own is taken by an event of another type, which the caller frees.
 * NULL unless the type is in the body: no signature covers a header's, so a replay could change it.
 */
char *arrival_second_id(const struct arrival *arrival);
