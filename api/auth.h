/* Who is calling, and whether they may. */
#pragma once

#include "api/call.h"

#define ACCOUNT_HEADER "Hookfleet-Account"

/* These three need no database. */
const char *auth_token(const struct http_request *request); /* NULL if there is none */
bool auth_is_admin(const struct service *service, const struct http_request *request);
MUST_CHECK bool auth_check_one_account(const struct call *call, GError **error);

/* Fills in the caller, counts the request against its account's limit, and checks its right to the
 * route. */
MUST_CHECK bool auth_admit(struct call *call, GError **error);

/* 404 unless the account exists. */
MUST_CHECK bool auth_check_account(struct call *call, const char *account, GError **error);
