/* The accounts and webhooks that a role holds in memory. No I/O. */
#pragma once

#include "common/base/uuid.h"
#include "common/crypto/signature.h"
#include "common/rules/retry.h"

/* Reference counted, and never changed once it is in a catalog: a change replaces it. */
struct webhook {
    struct uuid id;
    int64_t version;
    char *account;
    int64_t created_at;
    int64_t updated_at;
    bool deleted;
    bool enabled;
    bool paused;

    int64_t active_from;
    char **events; /* NULL means all */

    char *url;
    GBytes *secrets; /* sealed */
    int64_t rotation_ends_at;
    struct signature_options signature;
    struct retry_rules retry;
    int64_t timeout;
    int max_concurrency;
    double rate_per_second; /* 0 means no limit */

    GList in_account; /* the catalog's */
};

/* Zeroed. It will own whatever its fields are made to point to. */
struct webhook *webhook_new(void);
struct webhook *webhook_ref(struct webhook *webhook);
void webhook_unref(struct webhook *webhook);

struct account {
    GQueue webhooks;   /* without the deleted */
    uint64_t revision; /* differs whenever they do */
    char id[];
};

/* What one read of the database found. */
struct catalog_update {
    bool is_whole;       /* whatever it does not list is gone */
    GPtrArray *accounts; /* ids */
    GPtrArray *webhooks;
};

struct catalog;
struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

void catalog_apply(struct catalog *catalog, const struct catalog_update *update);

/* Each gives NULL if there is none, and is borrowed until the next update. */
const struct account *catalog_account(const struct catalog *catalog, const char *id);
struct webhook *catalog_webhook(const struct catalog *catalog, const struct uuid *id);
