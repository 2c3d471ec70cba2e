/* An endpoint's URL. The API accepts a URL and the dispatcher delivers to it through this one
 * parser, so whatever is accepted can be delivered. */
#pragma once

#include "common/base/error.h"

#define URL_MAX_BYTES 2048

typedef struct url {
    char *text;   /* normalised, with an ASCII host; holds any credentials */
    char *masked; /* as given, but with any credentials replaced by *** */
    char *host;   /* lower case; an IP address is in its usual form, without brackets */
    int port;
    char *credentials; /* "user:password", percent-decoded; NULL if there are none */
} url_t;

/* Takes http and https only. An error reads on from the word "url", and never quotes the URL. */
struct url *url_parse(const char *text, GError **error);
void url_free(struct url *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(url_t, url_free)
