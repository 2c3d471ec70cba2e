/* One exchange between a dispatcher and the backlog's tables, about all of its backlogs at once.
 * drain.h plans it, store.h carries it out, and drain.h takes what it found. No I/O. */
#pragma once

#include "common/base/uuid.h"

/* A backlog is read in this order: those that have waited longest come first. */
struct row_place {
    int64_t waiting_since;
    int64_t position;
};

/* Names a row whatever becomes of positions, which a restored database gives out again. */
struct row_key {
    struct uuid delivery;
    unsigned attempts;
};

struct page_request {
    struct uuid webhook;
    struct row_place after;
    int64_t waiting_by; /* no row that began to wait later; 0 for any */
    int limit;
};

struct cause_update {
    struct uuid webhook;
    const char *cause; /* a value of hookfleet.wait_cause */
    char *detail;      /* or NULL */
};

struct found_row {
    guint request; /* its index */
    struct row_place place;
    struct row_key key;
    struct span record; /* absent once the round has brought `max_bytes` */
};

/* A row of hookfleet.backlogs. */
struct backlog_summary {
    struct uuid webhook;
    int64_t count;
    int64_t bytes;
    int64_t oldest_at;
    const char *cause; /* interned, or NULL */
};

struct round {
    /* In the order in which they are done. */
    GArray *requests; /* of struct page_request */
    GArray *in_hand;  /* positions (int64_t) that those must leave out */
    size_t max_bytes;
    GArray *finished; /* of struct row_key, to delete */
    GArray *causes;   /* of struct cause_update */
    bool is_whole;    /* asks for every summary, and not only those changed since the last round */

    GArray *rows;      /* of struct found_row, each request's together and in order */
    GArray *summaries; /* as they stood after the rest */
};

void round_init(struct round *round);
void round_clear(struct round *round); /* takes a cleared or zeroed one too */
