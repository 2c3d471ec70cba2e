/* What one of the operator's tokens may do. No I/O. */
#pragma once

#include "api/rules/input.h"

/* No scope implies another. */
enum token_scope {
    EVENTS_WRITE = 1 << 0,
    ACCOUNTS_READ = 1 << 1,
    ACCOUNTS_WRITE = 1 << 2,
    LINKS_WRITE = 1 << 3,
    ADMIN_ONLY = 1 << 4, /* it has no name, so no token can be given it */
    EVERY_SCOPE = (1 << 5) - 1,
};

/* Reads a request's `scopes`. */
MUST_CHECK bool scopes_read(json_object *request, unsigned *scopes, GError **error);

/* To and from names with commas between. A name that a later release stored gives no right. The
 * caller frees the text. */
char *scopes_format(unsigned scopes);
unsigned scopes_parse(const char *names);

/* Adds `scopes` to an answer. */
void scopes_show(unsigned scopes, json_object *out);

/* 403 unless `held` has all that is `needed`. */
MUST_CHECK bool scopes_check(unsigned held, unsigned needed, GError **error);
