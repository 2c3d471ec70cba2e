/* An import's talk with the API. A pass sends the whole plan in batches, each of which is one
 * transaction: first to have it checked, and then to have it applied. */
#pragma once

#include "cli/client/session.h"
#include "cli/transfer/plan.h"

struct tally {
    int64_t created;
    int64_t changed;
    int64_t unchanged;
    int64_t deleted;
};

struct pass {
    struct session *session;
    struct plan *plan;
    bool is_dry;
    bool overwrites_secrets;
    json_object *changes; /* NULL, or an array that gains an object for each change */

    struct tally accounts;
    struct tally webhooks;
    int64_t secrets_kept; /* that differ from the plan's */
    GHashTable *named;    /* the ids of the plan's webhooks; the caller makes and frees it */
};

/* Has each row without a uid stand for the account's webhook with its URL, if there is one. */
MUST_CHECK bool pass_match_urls(struct pass *pass, GError **error);

/* What the API refuses goes to the plan's mistakes, and ends a pass that is not dry. */
MUST_CHECK bool pass_send(struct pass *pass, GError **error);

/* After that, deletes from the plan's accounts the webhooks with a uid that it does not name. */
MUST_CHECK bool pass_prune(struct pass *pass, GError **error);
