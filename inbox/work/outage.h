/* What one replica's workers know of a handler's being unavailable. The rules are in
 * rules/backoff.h. Safe from any thread. */
#pragma once

#include "inbox/rules/backoff.h"
#include "inbox/work/worker_pool.h"

struct outage {
    const char *source; /* these two are borrowed, and for the log */
    const char *handler;
    GMutex lock;
    struct backoff backoff;
};

void outage_init(struct outage *outage, const char *source, const char *handler);
void outage_clear(struct outage *outage);

/* Whether the handler may be called now. If not, the pool is woken when it may. */
bool outage_admits(struct outage *outage, struct worker_pool *pool);

/* `failure` is handler_call()'s, or NULL, for an event or follow-up of this id and age. Returns how
 * long that is to wait without spending a try, or 0 if the call counts as one. */
int64_t outage_note_call(struct outage *outage, const char *id, int64_t age, const GError *failure);

void outage_end(struct outage *outage);

/* 0 if there is none. */
int64_t outage_length(struct outage *outage);
