#include "api/call.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/process/metrics.h"
#include "common/rules/problem.h"

#include <inttypes.h>

#define MOST_PAGE_BYTES ((size_t)8 * 1024 * 1024)
#define LEAST_PAGE_BYTES ((size_t)256 * 1024)

/* Stored bytes are held in PostgreSQL's hex, as JSON values, as JSON text and as the response. */
#define PAGE_COPIES 6

const char *caller_kind_name(enum caller_kind kind)
{
    static const char *const names[] = {[CALLER_ADMIN] = "admin",
                                        [CALLER_TOKEN] = "token",
                                        [CALLER_KEY] = "key",
                                        [CALLER_LINK] = "link"};
    return names[kind];
}

bool caller_is_operator(const struct caller *caller)
{
    return caller->kind == CALLER_ADMIN || caller->kind == CALLER_TOKEN;
}

struct call *call_new(struct service *service, struct http_request *request)
{
    struct call *call = g_new(struct call, 1);
    *call = (struct call){.service = service,
                          .request = request,
                          .arrived_us = g_get_monotonic_time(),
                          .answer = json_object_new_object()};
    return call;
}

static void call_free(struct call *call)
{
    for (size_t i = 0; i < CALL_MAX_IDS; i++)
        g_free(call->ids[i]);
    g_free(call->caller.account);
    g_free(call->caller.name);
    g_free(call->caller.id);
    g_free(call->caller.limits);
    g_free(call->audited_account);
    json_object_put(call->body);
    json_object_put(call->answer);
    g_free(call);
}

/* Labels come from the table of routes, never from the request. */
static void measure(const struct call *call, int status)
{
    const struct route *route = call->route;
    g_autofree char *labels =
        g_strdup_printf("method=\"%s\",route=\"%s\"", route ? route->method : "other",
                        route ? route->path : "other");
    g_autofree char *with_status = g_strdup_printf("%s,status=\"%d\"", labels, status);
    metric_add(metric_counter("hookfleet_api_requests_total", "Requests answered.", with_status),
               1);
    metric_observe(metric_histogram("hookfleet_api_request_duration_seconds",
                                    "From a request's last byte to its answer.", labels),
                   (double)(g_get_monotonic_time() - call->arrived_us) / G_USEC_PER_SEC);
}

void call_respond(struct call *call, int status, const char *content_type, struct span body)
{
    measure(call, status);
    http_add_header(call->request, "Cache-Control", "no-store");
    http_add_header(call->request, "X-Content-Type-Options", "nosniff");
    http_respond(call->request, status, content_type, body);
    call_free(call);
}

void call_succeed(struct call *call)
{
    int status = call->status ? call->status : call->route->status;
    if (status == 204)
        call_respond(call, status, NULL, span_of_text(""));
    else
        call_respond(call, status, "application/json", span_of_text(json_text(call->answer)));
}

void call_fail(struct call *call, const GError *error)
{
    int status = refusal_status(error);
    if (status == 500)
        log_error("%s %s: %s", call->route->method, call->route->path, error->message);
    else if (!refusal_is_public(error))
        log_warn_sparingly("%s %s: %s", call->route->method, call->route->path, error->message);
    if (status == 401)
        http_add_header(call->request, "WWW-Authenticate", "Bearer");
    if (status == 503)
        call_add_number_header(call, "Retry-After", 1);
    g_autoptr(json_object) problem = refusal_document(error);
    call_respond(call, status, HTTP_PROBLEM_TYPE, span_of_text(json_text(problem)));
}

size_t call_reserve_page(struct call *call)
{
    return http_request_reserve(call->request, LEAST_PAGE_BYTES * PAGE_COPIES,
                                MOST_PAGE_BYTES * PAGE_COPIES) /
           PAGE_COPIES;
}

void call_add_number_header(struct call *call, const char *name, int64_t number)
{
    g_autofree char *text = g_strdup_printf("%" PRId64, number);
    http_add_header(call->request, name, text);
}

bool call_idempotency_key(const struct call *call, const char **key, GError **error)
{
    *key = http_request_header(call->request, "Idempotency-Key");
    return !*key || name_check("Idempotency-Key", span_of_text(*key), error) ||
           refusal_blame(error, "Idempotency-Key");
}
