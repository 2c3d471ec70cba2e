/* The webhooks that a dispatcher is delivering to: each one's lane, kept in step with the
 * directory. A delivery that is ahead of the directory makes its lane wait for a fresh read; only
 * such a read can say that a webhook is gone. */
#pragma once

#include "common/db/directory.h"
#include "common/rules/delivery.h"
#include "dispatcher/http/endpoint.h"
#include "dispatcher/lanes/lanes.h"

struct destination {
    struct lane *lane;
    struct uuid id;
    struct webhook *webhook;   /* NULL if the directory does not have it */
    struct endpoint *endpoint; /* NULL until needed */
    int64_t asked_version;     /* the highest that a fresh read has been asked for */
    uint64_t question;         /* 0 once that read has come */
};

/* Why its deliveries are to be skipped; REASON(NONE) if they are not. */
Hookfleet__V1__Reason destination_skip_reason(const struct destination *destination);

struct destinations;
struct destinations *destinations_new(struct directory *directory, struct lanes *lanes,
                                      const struct vault *vault);
void destinations_free(struct destinations *destinations);

/* The webhook's destination, up to date; `version` is the one that a delivery carries, or 0. It
 * lasts while its lane is busy or has a backlog. */
struct destination *destinations_for(struct destinations *destinations, const struct uuid *id,
                                     int64_t version, int64_t now);

/* Brings the busy lanes up to date. True if one of them has deliveries to skip. */
bool destinations_refresh(struct destinations *destinations, int64_t now);

/* Borrowed; NULL if the webhook's secrets cannot be used. */
struct endpoint *destinations_endpoint(struct destinations *destinations,
                                       struct destination *destination, GError **error);

/* If too many are held, lets go of what an idle destination does not need, perhaps all of it. */
void destinations_rest(struct destinations *destinations, struct destination *destination);

/* Forgets the destinations that have long been idle. */
void destinations_sweep(struct destinations *destinations, int64_t now);
