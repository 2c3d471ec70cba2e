/* The webhooks that a dispatcher is delivering to: each one's lane, kept in step with the
 * directory. A delivery that is ahead of the directory makes its lane wait for a fresh read; only
 * such a read can say that a webhook is gone. */
#pragma once

#include "common/db/directory.h"
#include "common/rules/delivery.h"
#include "dispatcher/endpoint.h"
#include "dispatcher/lanes.h"

struct target {
    struct lane lane;
    struct uuid id;
    struct webhook *webhook;   /* NULL if the directory does not have it */
    struct endpoint *endpoint; /* NULL until needed */
    int64_t asked_version;     /* the highest that a fresh read has been asked for */
    uint64_t question;         /* 0 once that read has come */
};

static inline struct target *target_of(const struct job *job)
{
    return (struct target *)job->lane;
}

/* Why its deliveries are to be skipped; REASON(NONE) if they are not. */
Hookfleet__V1__Reason target_skip_reason(const struct target *target);

struct targets;
struct targets *targets_new(struct directory *directory, struct lanes *lanes,
                            const struct vault *vault);
void targets_free(struct targets *targets);

/* The delivery's target, up to date. It lasts while its lane is busy. */
struct target *targets_for(struct targets *targets, const delivery_t *delivery, int64_t now);

/* Brings the busy lanes up to date. True if one of them has deliveries to skip. */
bool targets_refresh(struct targets *targets, int64_t now);

/* Borrowed; NULL if the webhook's secrets cannot be used. */
struct endpoint *targets_endpoint(struct targets *targets, struct target *target, GError **error);

/* If too many are held, lets go of what an idle target does not need, which may be all of it. */
void targets_rest(struct targets *targets, struct target *target, int64_t now);

/* Forgets the targets that have long been idle. */
void targets_sweep(struct targets *targets, int64_t now);
