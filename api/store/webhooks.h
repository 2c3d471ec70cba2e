/* Webhooks in PostgreSQL. Each function sees only the caller's account, and takes a webhook's id
 * from the path. */
#pragma once

#include "api/page.h"
#include "api/rules/webhook.h"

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
struct webhook_form *webhook_load(struct call *call, enum locking locking, GError **error);

/* A page, as `struct webhook_form *`, cut short past call_reserve_page(). The caller frees the
 * array. */
GPtrArray *webhook_load_page(struct call *call, const struct page *page, bool *has_more,
                             GError **error);

/* Inserts or updates, and sets the webhook's times. */
MUST_CHECK bool webhook_save(struct call *call, struct webhook_form *webhook, GError **error);

/* Erases its secrets too. */
MUST_CHECK bool webhook_delete(struct call *call, GError **error);
