/* The console's files, from api/console/. They are public: the page signs in through the API. */
#include "api/routes/routes.h"

#include "api/rules/console_config.h"
#include "common/base/embedded.h"

extern const struct embedded_file console_files[];

static const char *content_type_of(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    }
    return "application/octet-stream";
}

bool console_read(struct call *call, GError **error)
{
    const char *name = http_request_path(call->request) + strlen("/console/");
    const struct embedded_file *file = console_files;
    while (file->name && strcmp(file->name, *name ? name : "index.html") != 0)
        file++;
    if (!file->name)
        return refuse(error, 404, "the console has no such file");
    http_add_header(call->request, "Content-Security-Policy", call->service->console->policy);
    http_add_header(call->request, "Referrer-Policy", "no-referrer");
    call_respond(call, 200, content_type_of(file->name), span_of(file->data, file->size));
    return true;
}

bool console_read_brand(struct call *call, GError **error G_GNUC_UNUSED)
{
    call_respond(call, 200, "application/json", span_of_text(call->service->console->brand));
    return true;
}

/* The location is relative, so it holds behind a proxy that adds a prefix. */
bool console_redirect(struct call *call, GError **error G_GNUC_UNUSED)
{
    http_add_header(call->request, "Location", "console/");
    call_respond(call, 302, "text/plain", span_of_text(""));
    return true;
}
