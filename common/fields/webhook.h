/* A webhook, and the table of its fields. CONTRIBUTING.md says how to add one. No I/O. */
#pragma once

#include "common/base/uuid.h"
#include "common/crypto/signature.h"
#include "common/fields/rule_types.h"
#include "common/rules/retry.h"

/* What no directory holds, and so costs the producer and the dispatcher nothing. */
struct webhook_details {
    char *description;
    char *disable_after; /* a duration, or "off" */
    char *disabled_reason;
    bool disable_on_gone;
    json_object *metadata;
    int64_t deleted_at;
    int settings_bytes; /* what it counts for in its account's limits */

    /* These are sealed together in `secrets`, and are absent until that has been opened. */
    char *secret;
    char *previous_secret;
    char *url_with_credentials;
    json_object *headers; /* an object of strings */

    /* The same for `credentials`; each may be NULL. */
    json_object *auth;
    json_object *tls;
};

enum ordering {
    ORDERING_NONE,
    ORDERING_KEY,
    ORDERING_ALL,
};

/* Reference counted, and never changed once it is shared: a change makes another. It owns what its
 * members point to. A role's directory fills in only the fields that the table has it read. */
typedef struct webhook {
    struct uuid id;
    int64_t version;
    char *account;
    char *uid; /* its owner's id for it, or NULL */
    int64_t created_at;
    int64_t updated_at;
    bool deleted;
    bool enabled;
    bool paused;
    bool account_enabled; /* in a directory, `enabled` takes account of it */
    grefcount references;

    int64_t active_from;
    int64_t account_from; /* when an earlier account with its id was erased */
    char **events;        /* NULL means all */
    struct stored_filter filter;
    struct stored_template template;
    enum ordering ordering;
    struct selector *order_key; /* NULL means the Kafka key */

    char *url;           /* with any credentials masked */
    GBytes *secrets;     /* sealed */
    GBytes *credentials; /* sealed, or NULL */
    int64_t rotation_ends_at;
    struct signature_options signature;
    struct retry_rules retry;
    int64_t retried_version; /* its version when its waiting retries were last made due */
    int64_t timeout;
    int max_concurrency;
    double rate_per_second; /* 0 means no limit */

    struct webhook_details *details; /* NULL in a directory */
    GList in_account;                /* the catalog's */
} webhook_t;

extern const struct field_table webhook_fields;

/* Zeroed, as a directory starts one. */
struct webhook *webhook_new(void);

/* With details, and every default. */
struct webhook *webhook_new_default(void);

/* Of one that has details. */
struct webhook *webhook_copy(const struct webhook *webhook);

struct webhook *webhook_ref(struct webhook *webhook);
void webhook_unref(struct webhook *webhook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(webhook_t, webhook_unref)

/* False for a signature scheme that a later release stored. */
bool webhook_can_be_signed(const struct webhook *webhook);
