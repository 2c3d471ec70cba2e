/* The client credentials grant of OAuth 2.0 (RFC 6749): what is asked, and what an answer means.
 * No I/O. */
#pragma once

#include "common/base/json.h"

#define OAUTH_MAX_TOKEN_BYTES 16384

/* A server may take the client's secret in only one of these ways. */
enum oauth_login {
    OAUTH_IN_HEADER,
    OAUTH_IN_FORM,
};

/* Each takes a webhook's `auth`, and the caller frees the result. */
char *oauth_form(json_object *auth, enum oauth_login login);
char *oauth_basic(json_object *auth); /* the value of the Authorization header */

/* Whether an answer's status may mean that the secret was given in the wrong way. */
bool oauth_may_want_other_login(int http_status);

struct oauth_grant {
    char *token;        /* fit for a header; the caller frees it */
    int64_t usable_for; /* from when it was asked for, and a little less than its life */
};

/* Reads the body of a 2xx answer. An error never quotes it. */
MUST_CHECK bool oauth_read_grant(struct span answer, struct oauth_grant *grant, GError **error);
