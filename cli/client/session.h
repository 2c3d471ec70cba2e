/* A command's calls to the API. A call that meets the account's limit waits and goes again. */
#pragma once

#include "common/base/json.h"
#include "common/process/settings.h"

/* The settings of commands for the operator alone, and of those that act for an account. The latter
 * make ADMIN_TOKEN optional. */
#define USES_API (USES(API_URL) | USES(CA_FILE) | USES(ADMIN_TOKEN))
#define USES_API_AS_ACCOUNT (USES_API | USES(API_KEY) | USES(ACCOUNT))

typedef struct session session_t;

enum session_scope {
    SCOPE_OPERATOR, /* the admin token, acting for no account to begin with */
    SCOPE_ACCOUNT,
    SCOPE_ANY, /* whichever token there is */
};

/* Makes no call yet. Fails if the settings give no way to act in this scope. */
struct session *session_open(const struct settings *settings, enum session_scope scope,
                             GError **error);
void session_free(struct session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session_t, session_free)

/* Sets the account that later calls act for, or none. */
void session_act_for(struct session *session, const char *account);

/* Has later calls repeat for this long while the API is away. A POST still takes effect once. */
void session_set_patience(struct session *session, int64_t wait);

/* Returns the answer, which the caller frees; an empty one is an empty object. `query` holds the
 * parameters as members; it and `body` may be NULL. A refusal's message is the API's own, and 409
 * is ERROR_CONFLICT. */
json_object *session_call(struct session *session, const char *method, const char *path,
                          json_object *query, json_object *body, GError **error);

/* Follows a list's pages for up to `limit` items. Returns the last page, holding them all. */
json_object *session_list(struct session *session, const char *path, json_object *query,
                          int64_t limit, GError **error);

/* Gives `visit` every item of a list, a page at a time, until it fails. */
typedef bool (*session_visitor)(void *context, json_object *item, GError **error);
MUST_CHECK bool session_visit(struct session *session, const char *path, session_visitor visit,
                              void *context, GError **error);

/* Puts each of `values`, escaped, in place of a {} in `pattern`. The caller frees the result. */
char *path_fill(const char *pattern, char *const *values);
