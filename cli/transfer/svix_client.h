/* Reads from a Svix server's API. It waits out a limit on requests and a short outage. */
#pragma once

#include "common/base/json.h"
#include "common/process/settings.h"

typedef struct svix_client svix_client_t;

struct svix_client *svix_client_new(const struct settings *settings, const char *url,
                                    const char *token);
void svix_client_free(struct svix_client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(svix_client_t, svix_client_free)

/* The object at `path`, which the caller frees. If it is `optional`, a server that lacks the
 * feature gives an empty one. */
json_object *svix_get(struct svix_client *client, const char *path, bool optional, GError **error);

/* The items of all of a list's pages, as an array that the caller frees. Each has an `id`. */
json_object *svix_list(struct svix_client *client, const char *path, GError **error);
