#include "api/router.h"

#include "api/routes/routes.h"

#define ACCOUNT "/v1/accounts/{accountId}"
#define WEBHOOK "/v1/webhooks/{webhookId}"
#define DELIVERY WEBHOOK "/deliveries/{deliveryId}"
#define EVENT_TYPE "/v1/event-types/{eventType}"

#define PAGING "limit cursor"
#define TRACING PAGING " include eventId deliveryId"
#define FILTERS "status event eventId since until unresolved"

static const struct route routes[] = {
    {"GET", "/openapi.yaml", ACCESS_PUBLIC, 200, .start = spec_read},
    {"GET", "/v1/session", ACCESS_ANY_TOKEN, 200, .handle = session_read, .needs_no_scope = true},

    {"GET", "/", ACCESS_PUBLIC, 302, .start = console_redirect},
    {"GET", "/console", ACCESS_PUBLIC, 302, .start = console_redirect},
    {"GET", "/console/", ACCESS_PUBLIC, 200, .start = console_read},
    {"GET", "/console/brand.json", ACCESS_PUBLIC, 200, .start = console_read_brand},
    {"GET", "/console/{file}", ACCESS_PUBLIC, 200, .start = console_read},
    {"GET", "/console/{folder}/{file}", ACCESS_PUBLIC, 200, .start = console_read},

    {"POST", "/v1/events", ACCESS_ADMIN, 202, .start = events_create, .scope = EVENTS_WRITE},
    {"GET", "/v1/deliveries", ACCESS_ADMIN, 200, TRACING, .handle = deliveries_trace},
    {"POST", "/v1/accounts", ACCESS_ADMIN, 201, .handle = accounts_create},
    {"POST", "/v1/import", ACCESS_ADMIN, 200, .handle = import_batch},
    {"GET", "/v1/accounts", ACCESS_ADMIN, 200, PAGING " search", .handle = accounts_list},
    {"GET", ACCOUNT, ACCESS_ADMIN, 200, .handle = accounts_read},
    {"PUT", ACCOUNT, ACCESS_ADMIN, 200, .handle = accounts_put},
    {"PATCH", ACCOUNT, ACCESS_ADMIN, 200, .handle = accounts_change},
    {"DELETE", ACCOUNT, ACCESS_ADMIN, 202, .handle = erasure_of_account},
    {"POST", ACCOUNT "/keys", ACCESS_ADMIN, 201, .handle = keys_create},
    {"GET", ACCOUNT "/keys", ACCESS_ADMIN, 200, PAGING, .handle = keys_list},
    {"DELETE", ACCOUNT "/keys/{keyId}", ACCESS_ADMIN, 204, .handle = keys_revoke},
    {"POST", ACCOUNT "/console-links", ACCESS_ADMIN, 201, .handle = links_create,
     .scope = LINKS_WRITE},
    {"DELETE", ACCOUNT "/console-links", ACCESS_ADMIN, 204, .handle = links_revoke,
     .scope = LINKS_WRITE},
    {"POST", "/v1/tokens", ACCESS_ADMIN, 201, .handle = tokens_create, .scope = ADMIN_ONLY},
    {"GET", "/v1/tokens", ACCESS_ADMIN, 200, PAGING, .handle = tokens_list, .scope = ADMIN_ONLY},
    {"DELETE", "/v1/tokens/{tokenId}", ACCESS_ADMIN, 204, .handle = tokens_revoke,
     .scope = ADMIN_ONLY},
    {"GET", "/v1/audit", ACCESS_ANY_TOKEN, 200, PAGING " webhookId action since until",
     .handle = audit_list},

    {"GET", "/v1/event-types", ACCESS_ANY_TOKEN, 200, PAGING, .handle = event_types_list},
    {"GET", EVENT_TYPE, ACCESS_ANY_TOKEN, 200, .handle = event_types_read},
    {"PUT", EVENT_TYPE, ACCESS_ADMIN, 200, .handle = event_types_put, .action = "event-type.put"},
    {"DELETE", EVENT_TYPE, ACCESS_ADMIN, 204, .handle = event_types_delete,
     .action = "event-type.delete"},

    {"GET", "/v1/search", ACCESS_ACCOUNT, 200, TRACING, .handle = deliveries_trace},
    {"GET", "/v1/events", ACCESS_ACCOUNT, 200,
     PAGING " include event eventId since until unmatched", .handle = log_list},
    {"DELETE", "/v1/events", ACCESS_ACCOUNT, 202, "eventId", .handle = erasure_of_events},
    {"GET", "/v1/feed", ACCESS_ACCOUNT, 200, PAGING " events since", .handle = log_feed},
    {"POST", "/v1/preview", ACCESS_ACCOUNT, 200, .handle = preview_for_new_webhook},
    {"POST", "/v1/webhooks", ACCESS_ACCOUNT, 201, .handle = webhooks_create},
    {"GET", "/v1/webhooks", ACCESS_ANY_TOKEN, 200, PAGING " include health trouble search deleted",
     .handle = webhooks_list},
    {"GET", "/v1/backlogs", ACCESS_ANY_TOKEN, 200, "limit", .handle = backlogs_list},
    {"GET", WEBHOOK, ACCESS_ACCOUNT, 200, "include", .handle = webhooks_read},
    {"PUT", WEBHOOK, ACCESS_ACCOUNT, 200, .handle = webhooks_put},
    {"PATCH", WEBHOOK, ACCESS_ACCOUNT, 200, .handle = webhooks_change,
     .takes_idempotency_key = true},
    {"DELETE", WEBHOOK, ACCESS_ACCOUNT, 204, .handle = webhooks_delete,
     .takes_idempotency_key = true},
    {"POST", WEBHOOK "/rotate-secret", ACCESS_ACCOUNT, 200, .handle = webhooks_rotate,
     .action = "webhook.rotate-secret"},
    {"POST", WEBHOOK "/test", ACCESS_ACCOUNT, 201, .handle = sending_test,
     .action = "webhook.test"},
    {"POST", WEBHOOK "/recover", ACCESS_ACCOUNT, 202, .handle = sending_recover,
     .action = "webhook.recover"},
    {"POST", WEBHOOK "/replay", ACCESS_ACCOUNT, 202, .handle = replay_events,
     .action = "webhook.replay"},
    {"POST", WEBHOOK "/retry", ACCESS_ACCOUNT, 202, .handle = retry_now, .action = "webhook.retry"},
    {"POST", WEBHOOK "/preview", ACCESS_ACCOUNT, 200, .handle = preview_event},
    {"GET", WEBHOOK "/stats", ACCESS_ACCOUNT, 200, "bucketSeconds include " FILTERS,
     .handle = stats_read},
    {"GET", WEBHOOK "/deliveries", ACCESS_ACCOUNT, 200, PAGING " include " FILTERS,
     .handle = deliveries_list},
    {"GET", DELIVERY, ACCESS_ACCOUNT, 200, .handle = deliveries_read},
    {"POST", DELIVERY "/resend", ACCESS_ACCOUNT, 201, .handle = sending_resend,
     .action = "delivery.resend"},
};

/* Notes the segments that stand for {parameters} in `ids`. */
static bool path_matches(const char *pattern, const char *path, struct span ids[CALL_MAX_IDS])
{
    while (*pattern) {
        if (*pattern == '{') {
            *ids = span_of(path, strcspn(path, "/"));
            if (ids->size == 0)
                return false;
            path += ids++->size;
            pattern = strchr(pattern, '}') + 1;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0';
}

static bool decode_ids(struct call *call, const struct span ids[CALL_MAX_IDS], GError **error)
{
    for (size_t i = 0; i < CALL_MAX_IDS && ids[i].data; i++) {
        call->ids[i] = g_uri_unescape_segment(ids[i].data, ids[i].data + ids[i].size, NULL);
        if (!call->ids[i])
            return refuse(error, 404, "the path has a bad percent escape");
    }
    return true;
}

const struct route *router_find(const struct http_request *request)
{
    const char *method = http_request_method(request);
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    struct span ids[CALL_MAX_IDS];
    for (const struct route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        if (strcmp(route->method, method) == 0 &&
            path_matches(route->path, http_request_path(request), ids))
            return route;
    }
    return NULL;
}

bool router_match(struct call *call, GError **error)
{
    const char *path = http_request_path(call->request);
    struct span ids[CALL_MAX_IDS] = {{0}};
    call->route = router_find(call->request);
    if (call->route && path_matches(call->route->path, path, ids))
        return decode_ids(call, ids, error);

    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const struct route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        if (path_matches(route->path, path, ids))
            g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    if (allowed->len == 0)
        return refuse(error, 404, "there is no such route; /openapi.yaml lists them");
    http_add_header(call->request, "Allow", allowed->str);
    return refuse(error, 405, "this route takes %s", allowed->str);
}
