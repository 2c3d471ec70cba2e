/* One request, from its arrival to its answer, and what a route has to work with. */
#pragma once

#include "api/outbox.h"
#include "api/rules/input.h"
#include "api/rules/scopes.h"
#include "api/token_cache.h"
#include "common/base/clock.h"
#include "common/http/request.h"

#include <stdatomic.h>

#define STATEMENT_DEADLINE_MS (5 * SECOND_MS)

/* What all calls share. */
struct service {
    const struct settings *settings;
    struct writer_thread *writer;
    struct outbox *outbox;
    struct token_cache *tokens;
    const struct console_config *console;
    atomic_bool has_schema;
};

enum caller_kind {
    CALLER_ADMIN,
    CALLER_TOKEN, /* one of the operator's, with scopes */
    CALLER_KEY,
    CALLER_LINK
};

struct caller {
    enum caller_kind kind;
    char *name;      /* as the audit trail has it */
    char *id;        /* of a token or a key */
    char *account;   /* NULL for the operator, unless it acts for one */
    char *limits;    /* the account's, as JSON; NULL for the operator */
    unsigned scopes; /* the operator's */
    bool read_only;  /* it cannot change a webhook, and so is not shown the keys in a URL */
    int64_t expires_at;
};

const char *caller_kind_name(enum caller_kind kind);
bool caller_is_operator(const struct caller *caller);

#define CALL_MAX_IDS 2

struct call {
    struct service *service;
    struct http_request *request;
    const struct route *route;
    char *ids[CALL_MAX_IDS]; /* the path's parameters, decoded */
    int64_t arrived_us;
    bool is_public; /* it came to PUBLIC_LISTEN */
    struct caller caller;
    json_object *body;
    struct db *db;       /* inside a transaction, which commits if the route succeeds */
    json_object *answer; /* an empty object, for the route to fill */
    int status;          /* of success, if it is not the route's usual one */
    bool has_queued;     /* the route has left work for the role's thread, as in the outbox */
    bool has_changed_tokens;
    bool is_audited;
    char *audited_account; /* that of its newest entry */
};

enum access {
    ACCESS_PUBLIC,
    ACCESS_ANY_TOKEN,
    ACCESS_ACCOUNT, /* an account's key or link, or the operator acting for it */
    ACCESS_ADMIN,   /* the operator alone, and never on PUBLIC_LISTEN */
};

/* Has one of the two handlers. */
struct route {
    const char *method;
    const char *path;
    enum access access;
    int status;             /* of success */
    const char *parameters; /* those of its query, between spaces; NULL for none */
    /* Runs on a worker, with the database. */
    bool (*handle)(struct call *call, GError **error);
    /* Runs on the server's thread, without the database, and must not block. If it succeeds, it has
     * taken on ending the call. */
    bool (*start)(struct call *call, GError **error);
    /* What an operator's token needs. By default ACCOUNTS_READ for a GET, else ACCOUNTS_WRITE. */
    enum token_scope scope;
    bool needs_no_scope;
    bool takes_idempotency_key; /* as every POST does */
    /* Its name in the audit trail. NULL if it changes nothing, or makes its own entries. */
    const char *action;
};

struct call *call_new(struct service *service, struct http_request *request);

/* Each of these ends the call and frees it. Safe from any thread. */
void call_succeed(struct call *call);
void call_fail(struct call *call, const GError *error);
void call_respond(struct call *call, int status, const char *content_type, struct span body);

/* How many bytes of stored data a page may hold, past its first item: 8 MiB, and less while memory
 * is short or the account holds much of it. The memory to make it is set aside until the call ends.
 */
size_t call_reserve_page(struct call *call);

void call_add_number_header(struct call *call, const char *name, int64_t number);

/* The Idempotency-Key header; NULL if there is none. */
MUST_CHECK bool call_idempotency_key(const struct call *call, const char **key, GError **error);
