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
    GQueue webhooks;
    uint64_t revision; /* differs whenever they do */
    char id[];
};

struct catalog;
struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

/* What one read of the database found. */
struct catalog_update {
    bool is_whole;       /* whatever it does not list is gone */
    GPtrArray *accounts; /* ids */
    GPtrArray *webhooks; /* a deleted one needs only its id */
    GArray *unchanged;   /* the ids of webhooks that are as the catalog has them */
};

void catalog_update_init(struct catalog_update *update);
void catalog_update_clear(struct catalog_update *update); /* takes a cleared or zeroed one too */

/* Takes the reference, and keeps no second copy of what `known` has. It changes nothing in that
 * catalog, so another thread may be reading it. */
void catalog_update_add(struct catalog_update *update, const struct catalog *known,
                        struct webhook *webhook);

/* A deleted webhook is forgotten, so memory follows what exists. */
void catalog_apply(struct catalog *catalog, const struct catalog_update *update);

/* Differs whenever any account or webhook does. */
uint64_t catalog_revision(const struct catalog *catalog);

/* Each gives NULL if there is none, and is borrowed until the next update. */
const struct account *catalog_account(const struct catalog *catalog, const char *id);
struct webhook *catalog_webhook(const struct catalog *catalog, const struct uuid *id);
