/* A stretch of one partition that was routed from memory, because PostgreSQL could not be asked.
 * A webhook confirmed just before may have been missed, so the stretch is not committed. Once
 * PostgreSQL answers, it is read again if anything that it relied on has changed. No I/O. */
#pragma once

#include "producer/routes.h"

enum outage_state {
    OUTAGE_OPEN,      /* still growing */
    OUTAGE_TO_REPLAY, /* the partition is to be rewound, once its records in hand are finished */
    OUTAGE_REPLAYING,
};

struct outage {
    enum outage_state state;
    int64_t first;
    int64_t end;        /* of the stretch */
    int64_t replay_end; /* records from `end` up to here were routed properly before the rewind */
    GHashTable *used;   /* account id -> its routes as they were; NULL if it was unknown */
};

struct outage *outage_new(int64_t first);
void outage_free(struct outage *outage);

/* Notes that a record was routed with `routes`, which is NULL for an unknown account. */
void outage_note(struct outage *outage, int64_t offset, const char *account, struct routes *routes);

/* Whether the stretch was routed just as it would be now. */
bool outage_was_harmless(const struct outage *outage, struct router *router);

/* Leaves in `webhooks` only those that missed the event the first time. */
void outage_keep_missed(const struct outage *outage, const char *account, const char *type,
                        int64_t appended_at, GPtrArray *webhooks);
