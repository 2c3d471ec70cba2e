#include "inbox/accept/acceptor.h"

#include "common/base/log.h"
#include "common/http/server.h"
#include "inbox/accept/writer.h"
#include "inbox/rules/gzip.h"

#define MAX_HELD ((size_t)256 * 1024 * 1024)

#define HEAVY_BYTES ((size_t)256 * 1024)
#define HEAVY_READERS 2
#define LONGEST_WAIT_TO_BE_READ (5 * G_TIME_SPAN_SECOND)

struct route {
    struct live_source *live; /* NULL for a name that no source has */
    struct refusals refusals;
};

struct acceptor {
    GHashTable *routes; /* by the source's name */
    struct route unknown;
    const char *role;
    struct http_server *server;
    GThreadPool *heavy_readers;
    struct writer *writer;
};

/* NULL for a path outside SOURCE_ROUTE. */
static struct route *route_of(struct acceptor *acceptor, const char *path)
{
    if (!g_str_has_prefix(path, SOURCE_ROUTE))
        return NULL;
    const char *rest = path + strlen(SOURCE_ROUTE);
    g_autofree char *name = g_strndup(rest, strlen(rest) - g_str_has_suffix(rest, "/"));
    struct route *route = g_hash_table_lookup(acceptor->routes, name);
    return route ? route : &acceptor->unknown;
}

static size_t body_limit(void *acceptor, const struct http_request *request)
{
    const struct route *route = route_of(acceptor, http_request_path(request));
    return route && route->live ? route->live->source->max_body : 0;
}

static void note_server_refusal(void *context, const char *path, int status)
{
    struct acceptor *acceptor = context;
    enum refusal refusal = refusal_of_server(status);
    struct route *route = *path ? route_of(acceptor, path) : &acceptor->unknown;
    if (route)
        refusals_note(&route->refusals, refusal, refusal_kinds[refusal].words);
}

static void read_heavy(void *item, void *context)
{
    struct acceptor *acceptor = context;
    struct visit *visit = item;
    log_set_role(acceptor->role);
    if (g_get_monotonic_time() - visit->since > LONGEST_WAIT_TO_BE_READ)
        visit_refuse(visit, REFUSAL_BUSY);
    else if (visit_read(visit))
        writer_add(acceptor->writer, visit);
}

static bool is_heavy(const struct http_request *request)
{
    return http_request_body(request).size > HEAVY_BYTES ||
           gzip_is_named(http_request_header(request, "Content-Encoding"));
}

static void take(void *context, struct http_request *request)
{
    struct acceptor *acceptor = context;
    struct route *route = route_of(acceptor, http_request_path(request));
    if (!route) {
        http_respond_problem(request, 404, "webhooks go to POST " SOURCE_ROUTE "{source}");
        return;
    }
    struct visit *visit = visit_new(request, route->live, &route->refusals);
    if (!route->live)
        visit_refuse(visit, REFUSAL_NO_SOURCE);
    else if (is_heavy(request))
        g_thread_pool_push(acceptor->heavy_readers, visit, NULL);
    else if (visit_read(visit))
        writer_add(acceptor->writer, visit);
}

struct acceptor *acceptor_start(const struct inbox_config *config, struct live_source *sources,
                                const struct settings *settings, GError **error)
{
    struct acceptor *acceptor = g_new0(struct acceptor, 1);
    acceptor->routes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < config->source_count; i++) {
        struct route *route = g_new(struct route, 1);
        route->live = &sources[i];
        refusals_init(&route->refusals, sources[i].source->name);
        g_hash_table_insert(acceptor->routes, (char *)sources[i].source->name, route);
    }
    refusals_init(&acceptor->unknown.refusals, "");
    acceptor->role = log_role();
    acceptor->writer = writer_start(settings->database_url);
    acceptor->heavy_readers = g_thread_pool_new(read_heavy, acceptor, HEAVY_READERS, TRUE, NULL);

    struct http_server_options options = {.listen = settings->listen,
                                          .max_body = config->max_body,
                                          .max_held = MAX_HELD,
                                          .body_limit = body_limit,
                                          .on_refusal = note_server_refusal,
                                          .handler = take,
                                          .context = acceptor};
    acceptor->server = http_server_start(&options, error);
    if (acceptor->server)
        return acceptor;
    g_prefix_error(error, "HOOKFLEET_LISTEN (--listen): ");
    acceptor_stop(acceptor);
    return NULL;
}

void acceptor_open(struct acceptor *acceptor)
{
    writer_open(acceptor->writer);
}

void acceptor_stop(struct acceptor *acceptor)
{
    g_clear_pointer(&acceptor->server, http_server_stop);
    g_thread_pool_free(acceptor->heavy_readers, FALSE, TRUE);
    writer_stop(acceptor->writer);
    g_hash_table_unref(acceptor->routes);
    g_free(acceptor);
}
