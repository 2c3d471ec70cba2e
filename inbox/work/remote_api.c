#include "inbox/work/remote_api.h"

#include "common/base/clock.h"
#include "common/process/process.h"
#include "inbox/rules/rate_limit.h"

#define MAX_REDIRECTS 3

/* Two statements on the side connection, each with a new connection at worst. */
#define PACING_MS (30 * SECOND_MS)

char *remote_path(const char *template, const char *subject, GError **error)
{
    if (strcmp(subject, ".") == 0 || strcmp(subject, "..") == 0) {
        error_report(error, ERROR_INVALID, "the id \"%s\" cannot stand in a URL", subject);
        return NULL;
    }
    g_autofree char *escaped = g_uri_escape_string(subject, NULL, FALSE);
    GString *path = g_string_new(template);
    g_string_replace(path, SUBJECT_PLACEHOLDER, escaped, 0);
    return g_string_free(path, FALSE);
}

int64_t remote_longest_call(const struct remote_api *remote)
{
    return remote->timeout + PACING_MS;
}

/* Takes the turn if it is due, and sets `wait` to 0. A turn is never booked ahead, so a pause that
 * begins meanwhile holds for everyone. */
static bool try_turn(struct db *db, const struct remote_api *remote, int64_t *wait, GError **error)
{
    g_autoptr(PGresult) result =
        db_query(db, error,
                 "WITH taken AS ("
                 " INSERT INTO inbox.pace AS p VALUES ($1, $2, now() + $3 * interval '1 ms')"
                 " ON CONFLICT (source, remote) DO UPDATE"
                 " SET next_call_at = clock_timestamp() + $3 * interval '1 ms'"
                 " WHERE p.next_call_at <= clock_timestamp() RETURNING 0)"
                 "SELECT coalesce((TABLE taken), greatest(1, ("
                 " SELECT ceil(extract(epoch FROM next_call_at - clock_timestamp()) * 1000)"
                 " FROM inbox.pace WHERE source = $1 AND remote = $2)))",
                 db_text(remote->source), db_text(remote->name), db_int(remote->spacing));
    if (result)
        *wait = db_get_int(result, 0, 0);
    return result != NULL;
}

static bool wait_for_turn(struct db *db, struct remote_call *call, int64_t began, GError **error)
{
    int64_t wait = 0;
    while (try_turn(db, call->remote, &wait, error)) {
        if (wait == 0 && !process_stopping())
            return true;
        if (clock_steady() - began + wait > call->longest_wait || !process_sleep(wait)) {
            call->put_off = MAX(wait, 1);
            break;
        }
    }
    return false;
}

static bool obey_limits(struct db *db, const struct remote_api *remote,
                        const struct http_reply *reply, GError **error)
{
    int64_t pause = rate_limit_pause(reply, clock_now());
    return pause == 0 ||
           db_execute(db, error,
                      "UPDATE inbox.pace SET next_call_at ="
                      " greatest(next_call_at, clock_timestamp() + $3 * interval '1 ms')"
                      " WHERE source = $1 AND remote = $2",
                      db_text(remote->source), db_text(remote->name), db_int(pause));
}

static bool is_same_origin(const char *left, const char *right)
{
    g_autoptr(GUri) a = g_uri_parse(left, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    g_autoptr(GUri) b =
        g_uri_parse(right, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    return a && b && g_strcmp0(g_uri_get_scheme(a), g_uri_get_scheme(b)) == 0 &&
           g_strcmp0(g_uri_get_host(a), g_uri_get_host(b)) == 0 &&
           g_uri_get_port(a) == g_uri_get_port(b);
}

/* Where a reply redirects to, or NULL. */
static char *redirect_of(const struct http_reply *reply, const char *url)
{
    const char *location = http_reply_header(reply, "location");
    if (!location || reply->status < 300 || reply->status > 399)
        return NULL;
    return g_uri_resolve_relative(url, location, G_URI_FLAGS_ENCODED, NULL);
}

/* A download often redirects to a file store, which must not see the API's credentials. */
static struct http_reply *get(struct worker *worker, const struct remote_call *call, GError **error)
{
    const struct remote_api *remote = call->remote;
    int64_t deadline = clock_steady() + remote->timeout;
    g_autofree char *url = g_strconcat(remote->url, call->path, NULL);
    for (int redirects = 0;; redirects++) {
        bool is_api = redirects == 0 || is_same_origin(url, remote->url);
        int64_t left = deadline - clock_steady();
        struct http_call request = {.url = url,
                                    .headers = is_api ? remote->headers : NULL,
                                    .timeout = MAX(left, 1),
                                    .max_body = call->max_body};
        g_autoptr(http_reply_t) reply = http_client_call(worker->remote_client, &request, error);
        if (!reply || !obey_limits(worker->side_db, remote, reply, error))
            return NULL;
        char *next = redirects < MAX_REDIRECTS ? redirect_of(reply, url) : NULL;
        if (!next)
            return g_steal_pointer(&reply);
        g_free(url);
        url = next;
    }
}

struct http_reply *remote_get(struct worker *worker, struct remote_call *call, GError **error)
{
    int64_t began = clock_steady();
    call->put_off = 0;
    while (wait_for_turn(worker->side_db, call, began, error)) {
        g_autoptr(http_reply_t) reply = get(worker, call, error);
        if (!reply) {
            g_prefix_error(error, "calling the %s API: ", call->remote->name);
            break;
        }
        if (http_reply_is_success(reply))
            return g_steal_pointer(&reply);
        if (reply->status != 429) {
            error_report(error, ERROR_UNAVAILABLE, "the %s API answered %d", call->remote->name,
                         reply->status);
            break;
        }
    }
    return NULL;
}
