/* Who is calling, and whether they may (docs/security.md). */
#pragma once

#include "api/call.h"

#define ACCOUNT_HEADER "Hookfleet-Account"

/* These three need no database. */
const char *auth_token(const struct http_request *request); /* NULL if there is none */
MUST_CHECK bool auth_check_one_account(const struct call *call, GError **error);

/* The scopes of an admin token, or of one that the cache has; else 0. */
unsigned auth_known_scopes(const struct service *service, const struct http_request *request);

/* Fills in the caller, counts the request against its account's limit, and checks its right to the
 * route. */
MUST_CHECK bool auth_admit(struct call *call, GError **error);

/* 404 unless the account exists. If the call can change anything, no erasure of the account begins
 * before its transaction ends. */
MUST_CHECK bool auth_check_account(struct call *call, const char *account, GError **error);

/* The same for the caller's own, at the start of such a transaction. */
MUST_CHECK bool auth_hold_account(struct call *call, GError **error);
