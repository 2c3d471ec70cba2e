/* Webhooks in PostgreSQL. Each function sees only the caller's account, and takes a webhook's id
 * from the path. */
#pragma once

#include "api/page.h"
#include "common/fields/webhook.h"
#include "common/rules/url.h"

enum locking {
    UNLOCKED,
    LOCKED /* until the transaction ends */
};

/* What the routes about deliveries need to know. */
struct webhook_state {
    struct uuid id;
    int64_t version;
    bool enabled;
    bool deleted;
    char url[URL_MAX_BYTES + sizeof MASK]; /* with any credentials masked */
};

/* Finds a deleted webhook too. */
MUST_CHECK bool webhook_find_state(struct call *call, enum locking locking,
                                   struct webhook_state *state, GError **error);

/* The caller frees the result. Secrets that cannot be decrypted are an error if it is locked, and
 * otherwise are left out, so that one damaged row does not hide an account's list. */
struct webhook *webhook_load(struct call *call, enum locking locking, GError **error);

/* A page, as `struct webhook *`, cut short past call_reserve_page(). The caller frees the
 * array. */
GPtrArray *webhook_load_page(struct call *call, const struct page *page, bool *has_more,
                             GError **error);

/* Stores `webhook`, which was made from `old`, and sets its times. It is new if `old` is NULL. */
MUST_CHECK bool webhook_save(struct call *call, const struct webhook *old, struct webhook *webhook,
                             GError **error);

/* Erases its secrets too. */
MUST_CHECK bool webhook_delete(struct call *call, GError **error);
