/* One exchange between a dispatcher and the tables of lines, about all of its ordered webhooks at
 * once. heads.h plans it, line_store.h carries it out, and heads.h takes what it found. No I/O. */
#pragma once

#include "common/base/uuid.h"

#define STEP_ENDED (-1)
#define NEVER INT64_MAX

/* How a head's attempt ended. */
struct line_step {
    int64_t line;
    struct uuid delivery;
    unsigned attempts;
    int64_t wait; /* until its retry, or STEP_ENDED */
};

/* How a webhook's lines stand. */
struct line_summary {
    struct uuid webhook;
    int64_t count; /* of deliveries */
    int64_t bytes;
    int64_t oldest_at;
    int64_t due_in; /* until the first head that may be read, negative if that is past; or NEVER */
};

struct found_head {
    int64_t line;
    unsigned attempts;
    struct span record;
};

/* About one webhook. Either it is refused and nothing happens, or it takes the lease, stores the
 * steps, and reads heads that are due. If that leaves none in hand, it gives the lease up again. */
struct line_visit {
    struct uuid webhook;
    int64_t lease; /* its length */
    int wanted;
    size_t most_bytes;
    const char *cause; /* a value of hookfleet.wait_cause */
    char *detail;      /* or NULL */
    GArray *steps;     /* of struct line_step */
    GArray *in_hand;   /* the other lines (int64_t) whose heads are */

    bool is_refused;
    GArray *heads; /* of struct found_head */
    struct line_summary summary;
    int64_t skipped; /* deliveries that it ended untried */
    int64_t expired;
};

enum line_news {
    NEWS_NONE,
    NEWS_FRESH, /* the summaries that others have changed since they were last read */
    NEWS_ALL,
};

struct line_round {
    int64_t number; /* rises, so that a round which arrives after a later one is refused */
    enum line_news wanted_news;
    GArray *news;   /* of struct line_summary, from before the visits */
    GArray *visits; /* of struct line_visit */
};

void line_round_init(struct line_round *round);
void line_round_clear(struct line_round *round); /* takes a cleared or zeroed one too */

/* Valid until the next is added. */
struct line_visit *line_round_add_visit(struct line_round *round, const struct uuid *webhook);
