/* One sender's configuration (docs/inbox.md). Read-only once loaded, so threads share it freely.
 * Lists of text end with NULL and are never NULL themselves. */
#pragma once

#include "common/base/text.h"
#include "common/crypto/verifier.h"
#include "common/json/pointer_set.h"

#define SOURCE_ROUTE "/in/"
#define SUBJECT_PLACEHOLDER "{id}"

/* Of the headers in which a URL handler is told about an event. */
#define FACT_HEADER_PREFIX "inbox-"

/* Senders with ways that no key describes. */
enum dialect {
    DIALECT_PLAIN,
    DIALECT_SLACK,  /* POSTs a challenge */
    DIALECT_META,   /* GETs a challenge */
    DIALECT_TWILIO, /* signs the URL and the form's fields, and wants XML back */
};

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
    enum dialect dialect;
    size_t max_body;

    struct verifier **verifiers; /* any of them may match */
    size_t verifier_count;       /* 0 if there is `token_header` */
    const char *token_header;
    const char **tokens;
    const char **signed_urls; /* for DIALECT_TWILIO: each way to spell the public URL */
    const char *verify_token; /* for DIALECT_META */

    struct pointer_set *pointers;        /* all of the source's */
    const struct pointer *items_pointer; /* may be NULL; else the rest point into an item */
    const struct pointer *id_pointer;    /* NULL if there is `id_header` */
    const char *id_header;
    bool id_is_prefixed;                /* the header is that of whichever verifier matched */
    const struct pointer *type_pointer; /* NULL if there is `type_header` */
    const char *type_header;
    const struct pointer *second_type_pointer; /* these three may be NULL */
    const struct pointer *subject_pointer;
    const char *subject_header;
    const struct pointer *ce_version_pointer; /* of a structured CloudEvent */
    const struct pointer *ce_source_pointer;
    const struct pointer *challenge_type_pointer; /* for DIALECT_SLACK */
    const struct pointer *challenge_pointer;
    const char **forward_headers;

    int64_t retention; /* 0 keeps events for ever */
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

/* The pointer or the header in which subjects are found, or NULL if the source has none. */
static inline const char *source_subject_place(const struct source *source)
{
    return source->subject_pointer ? source->subject_pointer->text : source->subject_header;
}

/* The wait after this many failures, or 0 if there is to be no further attempt. */
static inline int64_t retries_wait(const struct retries *retries, int64_t failures)
{
    return failures >= 1 && (size_t)failures <= retries->count ? retries->waits[failures - 1] : 0;
}
