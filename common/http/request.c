#include "common/http/request.h"

#include "common/http/request_state.h"
#include "common/rules/problem.h"

const char *http_request_method(const struct http_request *request)
{
    return request->method;
}

const char *http_request_path(const struct http_request *request)
{
    return request->path;
}

const char *http_request_query_text(const struct http_request *request)
{
    return request->query;
}

const char *http_request_header(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->peer, MHD_HEADER_KIND, name);
}

static enum MHD_Result add_field(void *fields, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                 const char *name, size_t name_size, const char *value,
                                 size_t value_size)
{
    struct http_field field = {span_of(name, name_size), span_of(value ? value : "", value_size)};
    if (name_size + value_size > 0) /* a stray & is no parameter */
        g_array_append_val(fields, field);
    return MHD_YES;
}

static GArray *fields_of(const struct http_request *request, enum MHD_ValueKind kind)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(struct http_field));
    MHD_get_connection_values_n(request->peer, kind, add_field, fields);
    return fields;
}

GArray *http_request_headers(const struct http_request *request)
{
    return fields_of(request, MHD_HEADER_KIND);
}

GArray *http_request_query(const struct http_request *request)
{
    return fields_of(request, MHD_GET_ARGUMENT_KIND);
}

struct span http_request_body(const struct http_request *request)
{
    return span_of(request->body->str, request->body->len);
}

void http_request_set_owner(struct http_request *request, const char *owner)
{
    if (owner)
        budget_set_owner(request->budget, &request->holding, owner);
}

size_t http_request_reserve(struct http_request *request, size_t least, size_t most)
{
    return budget_reserve(request->budget, &request->holding, least, most);
}

void http_add_header(struct http_request *request, const char *name, const char *value)
{
    if (!request->headers)
        request->headers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(request->headers, g_strdup(name));
    g_ptr_array_add(request->headers, g_strdup(value));
}

void http_respond(struct http_request *request, int status, const char *content_type,
                  struct span body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY);
    if (!response)
        g_error("out of memory");
    if (content_type)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    /* libmicrohttpd leaves out a header that holds a line break. */
    for (guint i = 0; request->headers && i < request->headers->len; i += 2)
        MHD_add_response_header(response, request->headers->pdata[i],
                                request->headers->pdata[i + 1]);
    request->status = status;
    request->response = response;
    request->response_size = body.size;
    mailbox_post(request->answered, request);
}

void http_respond_problem(struct http_request *request, int status, const char *detail)
{
    g_autoptr(json_object) problem = http_problem(status, detail);
    http_respond(request, status, HTTP_PROBLEM_TYPE, span_of_text(json_text(problem)));
}
