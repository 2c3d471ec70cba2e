/* A stretch of one partition that was routed from memory, because PostgreSQL was away or slow. A
 * webhook confirmed just before may have been missed, so the stretch is committed only as far as
 * the directory has been read since. If anything that it relied on has changed, it is read again.
 * outage.c has the table of its states. No I/O. */
#pragma once

#include "producer/routes.h"

enum outage_state {
    OUTAGE_OPEN = 1,  /* still growing */
    OUTAGE_CLOSING,   /* it must be read again, once the directory has been read after all of it */
    OUTAGE_TO_REPLAY, /* the partition is to be rewound, once its records in hand are finished */
    OUTAGE_REPLAYING,
    OUTAGE_OVER,
};

struct outage;

/* `first` is the offset at which the stretch begins. */
struct outage *outage_new(int64_t first);
void outage_free(struct outage *outage);

enum outage_state outage_state(const struct outage *outage);

/* Nothing from here on may be committed. It moves up as the stretch is confirmed. */
int64_t outage_first(const struct outage *outage);

/* Notes that a record was routed with `routes`, which is NULL for an unknown account, before the
 * directory had answered `question`. */
void outage_note(struct outage *outage, int64_t offset, uint64_t question, const char *account,
                 struct routes *routes);

/* Call one of these after each read of the directory. `answered` is its highest question. */
void outage_review(struct outage *outage, struct router *router, uint64_t answered);
void outage_note_failed_read(struct outage *outage);

/* Notes that the partition, which had been read up to `read_to`, is back at outage_first(). */
void outage_note_rewind(struct outage *outage, int64_t read_to);

enum outage_pass {
    PASS_FIRST,  /* the record has not been routed before */
    PASS_MISSED, /* it was routed from memory: see outage_keep_missed() */
    PASS_NEEDLESS,
};

/* Notes that reading has reached a record, and says what is to be done with it. */
enum outage_pass outage_reach(struct outage *outage, int64_t offset);

/* What the account's events were routed with the first time; NULL if it was unknown. Borrowed. */
struct routes *outage_routes(const struct outage *outage, const char *account);

/* Leaves in `webhooks` only those that missed the event when it met `first_routes`. */
void outage_keep_missed(struct routes *first_routes, const struct event_view *event,
                        int64_t appended_at, GPtrArray *webhooks);
