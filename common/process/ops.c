#include "common/process/ops.h"

#include "common/http/server.h"
#include "common/process/metrics.h"
#include "common/process/role.h"

#define ONE_ROLE "/readyz/"
#define MAX_HELD ((size_t)16 * 1024 * 1024)

struct ops {
    GPtrArray *roles;
    struct http_server *server;
};

static void answer_text(struct http_request *request, int status, const char *text)
{
    http_respond(request, status, "text/plain; charset=utf-8", span_of_text(text));
}

/* Checks the role of that name, or every role if it is NULL. */
static void answer_check(struct ops *ops, struct http_request *request,
                         bool (*check)(struct role *, GString *), const char *name)
{
    g_autoptr(GString) report = g_string_new(NULL);
    bool found = false;
    bool passes = true;
    for (guint i = 0; i < ops->roles->len; i++) {
        if (name && strcmp(name, role_name(ops->roles->pdata[i])) != 0)
            continue;
        found = true;
        passes &= check(ops->roles->pdata[i], report);
    }
    if (found)
        answer_text(request, passes ? 200 : 503, report->len ? report->str : "ok\n");
    else
        answer_text(request, 404, "this process runs no such role\n");
}

static void answer_metrics(struct ops *ops, struct http_request *request)
{
    for (guint i = 0; i < ops->roles->len; i++)
        role_update_metrics(ops->roles->pdata[i]);
    g_autofree char *text = metrics_render();
    http_respond(request, 200, "text/plain; version=0.0.4; charset=utf-8", span_of_text(text));
}

static void answer(void *context, struct http_request *request)
{
    const char *path = http_request_path(request);
    if (strcmp(path, "/healthz") == 0) {
        answer_check(context, request, role_check_health, NULL);
    } else if (strcmp(path, "/readyz") == 0) {
        answer_check(context, request, role_check_readiness, NULL);
    } else if (g_str_has_prefix(path, ONE_ROLE)) {
        answer_check(context, request, role_check_readiness, path + strlen(ONE_ROLE));
    } else if (strcmp(path, "/metrics") == 0) {
        answer_metrics(context, request);
    } else {
        answer_text(request, 404, "try /metrics, /healthz or /readyz\n");
    }
}

struct ops *ops_start(const char *listen, GPtrArray *roles, GError **error)
{
    g_autofree struct ops *ops = g_new0(struct ops, 1);
    ops->roles = roles;
    struct http_server_options options = {
        .listen = listen, .max_held = MAX_HELD, .handler = answer, .context = ops};
    ops->server = http_server_start(&options, error);
    return ops->server ? g_steal_pointer(&ops) : NULL;
}

void ops_stop(struct ops *ops)
{
    http_server_stop(ops->server);
    g_free(ops);
}
