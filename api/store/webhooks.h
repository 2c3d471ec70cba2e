/* Webhooks in PostgreSQL. Each function sees only the caller's account, and takes a webhook's id
 * or uid from the path unless it is given one. */
#pragma once

#include "api/page.h"
#include "api/store/history.h"
#include "api/store/locking.h"
#include "common/fields/webhook.h"
#include "common/rules/url.h"

/* What the routes about deliveries need to know. */
struct webhook_state {
    struct uuid id;
    int64_t version;
    bool enabled;
    bool deleted;
    bool is_ordered;
    char url[URL_MAX_BYTES + sizeof MASK]; /* with any credentials masked */
};

/* Finds a deleted webhook too. */
MUST_CHECK bool webhook_find_state(struct call *call, enum locking locking,
                                   struct webhook_state *state, GError **error);

/* The caller frees the result. Secrets that cannot be decrypted are an error if it is LOCKED, and
 * otherwise are left out, so that one damaged row does not hide an account's list. */
struct webhook *webhook_load(struct call *call, enum locking locking, GError **error);

/* The same for any id or uid. It leaves `webhook` NULL if there is none. */
MUST_CHECK bool webhook_find(struct call *call, const char *name, enum locking locking,
                             struct webhook **webhook, GError **error);

/* Which ones a list holds. For a caller with no account, they are every account's. */
struct webhook_choice {
    struct page page;
    bool deleted;       /* those, and not the others */
    const char *ids;    /* NULL, or only these, with commas between */
    const char *search; /* NULL, or text that the id, uid, description or URL holds */
};

enum round_column {
    ROUND_ID,
    ROUND_IS_SWITCHED_OFF
};

/* The first `limit` of them, or fewer after a long search. A suspect is one that the fleet has
 * switched off, or one that is running and has a delivery that has lately failed or is pending. */
MUST_CHECK bool webhook_find_round(struct call *call, const struct webhook_choice *choice,
                                   bool only_suspects, int limit, struct found *found,
                                   GError **error);

/* A page, as `struct webhook *`, cut short past call_reserve_page(). The caller frees the
 * array. */
GPtrArray *webhook_load_page(struct call *call, const struct webhook_choice *choice, bool *has_more,
                             GError **error);

/* Stores `webhook`, which was made from `old`, and sets its times. It is new if `old` is NULL.
 * If nothing differs nothing is written, so that a sync leaves the ETag and `updatedAt` alone. */
MUST_CHECK bool webhook_save(struct call *call, const struct webhook *old, struct webhook *webhook,
                             GError **error);

/* Erases its secrets too. */
MUST_CHECK bool webhook_delete(struct call *call, const struct webhook *webhook, GError **error);
