#include "common/process/ops.h"

#include "common/http/server.h"
#include "common/process/metrics.h"
#include "common/process/role.h"

struct ops {
    GPtrArray *roles;
    struct http_server *server;
};

static void answer_check(struct ops *ops, struct http_request *request,
                         void (*check)(struct role *, GString *))
{
    g_autoptr(GString) problems = g_string_new(NULL);
    for (guint i = 0; i < ops->roles->len; i++)
        check(ops->roles->pdata[i], problems);
    http_respond(request, problems->len ? 503 : 200, "text/plain; charset=utf-8",
                 span_of_text(problems->len ? problems->str : "ok\n"));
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
        answer_check(context, request, role_check_health);
    } else if (strcmp(path, "/readyz") == 0) {
        answer_check(context, request, role_check_readiness);
    } else if (strcmp(path, "/metrics") == 0) {
        answer_metrics(context, request);
    } else {
        http_respond(request, 404, "text/plain; charset=utf-8",
                     span_of_text("try /metrics, /healthz or /readyz\n"));
    }
}

struct ops *ops_start(const char *listen, GPtrArray *roles, GError **error)
{
    g_autofree struct ops *ops = g_new0(struct ops, 1);
    ops->roles = roles;
    struct http_server_options options = {.listen = listen, .handler = answer, .context = ops};
    ops->server = http_server_start(&options, error);
    return ops->server ? g_steal_pointer(&ops) : NULL;
}

void ops_stop(struct ops *ops)
{
    http_server_stop(ops->server);
    g_free(ops);
}
