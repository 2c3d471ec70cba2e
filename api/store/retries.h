/* Makes waiting retries due now.
 *
 * A retry's record cannot be called back from its topic. So the retry is claimed, under its
 * delivery and its count of attempts, and a copy that is made from history goes into the backlog.
 * The webhook is stamped, which has dispatchers look for a claim when an older record falls due.
 *
 * The retries of an ordered webhook wait in PostgreSQL, and only have their time changed.
 *
 * History may trail, but no retry is early: one that it shows as due later has not been made. */
#pragma once

#include "common/base/json.h"
#include "common/db/db.h"

/* A webhook's deliveries between two ids, which are left out. */
struct retry_range {
    struct uuid webhook;
    struct uuid after;
    struct uuid before;
    const struct uuid *only; /* NULL, or the one delivery to look at */
};

struct retry_tally {
    int queued;
    int without_body; /* which stay as they were */
    bool continues;   /* the rest of the range is left to retries_continue() */
};

/* Takes one batch, in the caller's transaction. */
MUST_CHECK bool retries_make_due(struct db *db, const struct retry_range *range,
                                 struct retry_tally *tally, GError **error);

/* Takes one more batch, if any range is unfinished, in a transaction of its own. */
MUST_CHECK bool retries_continue(struct db *db, bool *found_work, GError **error);

/* Adds `retries` to `out`: how many retries_make_due() would take, and when the first is due. */
MUST_CHECK bool retries_show_waiting(struct db *db, const struct uuid *webhook, json_object *out,
                                     GError **error);
