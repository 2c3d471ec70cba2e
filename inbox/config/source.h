/* One sender's configuration (docs/inbox.md). Read-only once loaded, so threads share it freely.
 * Lists of text end with NULL and are never NULL themselves. */
#pragma once

#include "common/base/text.h"
#include "common/crypto/verifier.h"
#include "common/json/pointer_set.h"

#define SUBJECT_PLACEHOLDER "{id}"

/* Has either `url` or `function`. */
struct handler {
    const char *url;
    const char *secret; /* NULL to send unsigned */
    struct signature_options signature;
    const char **headers; /* "name: value" */
    const char *function;
    int64_t timeout;
};

/* An API that the inbox calls. */
struct remote_api {
    const char *source;
    const char *name;
    const char *url; /* without a last slash */
    const char **headers;
    int64_t spacing; /* between the starts of calls */
    int64_t timeout;
};

struct retries {
    size_t count;
    int64_t *waits;
};

struct state {
    const char *name;
    bool final;
    const char **events;
    const char **statuses;
    const char **follow_ups;
};

struct follow_up {
    const char *name;
    const char *path;        /* at the provider; NULL if it fetches nothing */
    struct handler *handler; /* may be NULL if there is a path */
    struct retries retries;
};

/* Reconciliation by subject. */
struct subject_lookup {
    const char *path;
    const struct pointer *status_pointer;
    int64_t every;
    int64_t older_than;
    int64_t ask_again_after;
};

/* Reconciliation from hookfleet. */
struct hookfleet_lookup {
    struct remote_api api;
    const char *webhook_id;
    int64_t every;
};

struct source {
    const char *name;
    struct verifier *verifier;
    const struct pointer *id_pointer; /* NULL if there is `id_header` */
    const char *id_header;
    const struct pointer *type_pointer; /* NULL if there is `type_header` */
    const char *type_header;
    const struct pointer *subject_pointer; /* may be NULL */
    struct pointer_set *pointers;          /* all of the source's */
    struct handler *handler;
    struct retries retries;
    unsigned concurrency;
    struct state *states; /* lowest first */
    size_t state_count;
    struct follow_up *follow_ups;
    size_t follow_up_count;
    struct remote_api *provider; /* this and the rest may be NULL */
    struct subject_lookup *subject_lookup;
    struct hookfleet_lookup *hookfleet_lookup;
};

/* The wait after this many failures, or 0 if there is to be no further attempt. */
static inline int64_t retries_wait(const struct retries *retries, int64_t failures)
{
    return failures >= 1 && (size_t)failures <= retries->count ? retries->waits[failures - 1] : 0;
}
