/* An endpoint's URL. The API accepts a URL and the dispatcher delivers to it through this one
 * parser, so whatever is accepted can be delivered. */
#pragma once

#include "common/base/error.h"

#define URL_MAX_BYTES 2048

/* Stands for a secret wherever one would be shown. */
#define MASK "***"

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

/* Whether the scheme, the host and the port are all the same. */
bool url_same_origin(const struct url *a, const struct url *b);

/* Many receivers take a key in the URL, and nothing marks it. So these parts count as keys: the
 * path's first segment of 16 characters or more, every segment after it, and the query's values.
 * hookfleet.mask_url() is the same rule in SQL. Both functions take any spelling of a URL that
 * url_parse() accepts, leave its credentials to that, and return what the caller frees. */

/* Each key, spelled as it is in `text`. */
GStrv url_keys(const char *text);

/* The URL with MASK in place of its keys, and without its fragment. */
char *url_mask_keys(const char *text);
