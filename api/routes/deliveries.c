/* The routes that read history. Those that add to it are in sending.c. */
#include "api/routes/routes.h"

#include "api/filters.h"
#include "api/page.h"
#include "api/store/event_log.h"
#include "api/store/waits.h"
#include "api/store/webhooks.h"
#include "common/rules/mask.h"

static bool read_bounds(const struct call *call, struct search *search, GError **error)
{
    struct page page;
    int64_t since = 0;
    int64_t until = INT64_MAX;
    if (!page_read(call, &page, error) || !query_time(call, "since", &since, error) ||
        !query_time(call, "until", &until, error))
        return false;
    search->limit = page.limit;
    search->after = uuid_floor(since);
    search->before = until <= uuid_instant(&page.before) ? uuid_floor(until) : page.before;
    return true;
}

static bool add_resolutions(struct call *call, GError **error)
{
    return waits_add_resolutions(call->db, input_member(call->answer, "data"), error);
}

static bool show_page(struct call *call, struct found *found, bool with_payload, GError **error)
{
    return history_show_page(call, found, history_show, with_payload, error) &&
           waits_add_to_deliveries(call->db, input_member(call->answer, "data"), error);
}

bool deliveries_list(struct call *call, GError **error)
{
    struct webhook_state webhook;
    struct search search = {0};
    struct filter_texts texts;
    enum {
        PAYLOAD,
        RESOLUTION
    };
    bool with[2] = {0};
    if (!webhook_find_state(call, UNLOCKED, &webhook, error) ||
        !read_bounds(call, &search, error) || !filters_of_query(call, &texts, &search, error) ||
        !query_includes_some(call, (const char *[]){"payload", "resolution", NULL}, with, error))
        return false;
    search.webhook = webhook.id;

    g_auto(found_t) found = {0};
    return history_show_progress(call, error) && history_search(call->db, &search, &found, error) &&
           show_page(call, &found, with[PAYLOAD], error) &&
           (!with[RESOLUTION] || add_resolutions(call, error));
}

/* An endpoint's answer often quotes the URL, and older dispatchers stored it with its keys. */
static struct mask *mask_for_reader(const struct call *call, const struct webhook_state *webhook)
{
    g_autoptr(url_t) url = call->caller.read_only ? url_parse(webhook->url, NULL) : NULL;
    if (!url)
        return NULL;
    struct mask *mask = mask_new();
    mask_add_url(mask, url);
    return mask;
}

static json_object *show_snippet(struct span stored, const struct mask *mask)
{
    if (!stored.data || !mask)
        return json_string_of(stored);
    g_autoptr(GString) text = g_string_new_len(stored.data, (gssize)stored.size);
    mask_snippet(mask, text, MASK_MAX_SNIPPET);
    return json_string_of(span_of(text->str, text->len));
}

static void show_attempt(json_object *item, const PGresult *attempts, int row,
                         const struct mask *mask)
{
    int http_status = (int)db_get_int(attempts, row, 3);
    g_autoptr(GBytes) snippet = db_get_bytes(attempts, row, 6);
    json_set_int(item, "number", db_get_int(attempts, row, 0));
    json_set_time(item, "startedAt", db_get_int(attempts, row, 1));
    json_set_int(item, "durationMs", db_get_int(attempts, row, 2));
    json_object_object_add(item, "httpStatus",
                           http_status ? json_object_new_int(http_status) : NULL);
    json_set_text(item, "error", db_get_text(attempts, row, 4));
    json_set_text(item, "errorDetail", db_get_text(attempts, row, 5));
    json_object_object_add(item, "responseSnippet", show_snippet(span_of_bytes(snippet), mask));
}

static bool show_attempts(struct call *call, const struct webhook_state *webhook,
                          const char *delivery, GError **error)
{
    g_autoptr(PGresult) attempts =
        db_query(call->db, error,
                 "SELECT number, hookfleet.unix_ms(started_at), duration_ms, http_status, error,"
                 " error_detail, response_snippet"
                 " FROM hookfleet.attempts WHERE delivery_id = $1 ORDER BY started_at, number",
                 db_text(delivery));
    if (!attempts)
        return false;
    json_object *items = json_object_new_array();
    json_object_object_add(call->answer, "attempts", items);
    g_autoptr(mask_t) mask = mask_for_reader(call, webhook);
    for (int row = 0; row < PQntuples(attempts); row++)
        show_attempt(page_add_item(items), attempts, row, mask);
    return true;
}

bool deliveries_read(struct call *call, GError **error)
{
    struct webhook_state webhook;
    g_auto(found_t) found = {0};
    if (!webhook_find_state(call, UNLOCKED, &webhook, error) ||
        !history_find(call->db, &webhook.id, call->ids[1], &found, error))
        return false;
    g_autoptr(PGresult) body = history_read_bodies(call, &found, error);
    if (!body)
        return false;
    history_show(call->answer, found.rows, 0);
    history_show_payload(call->answer, body, 0);
    json_set_bool(call->answer, "bodyDropped", db_get_bool(body, 0, BODY_IS_DROPPED));
    return waits_add_to_deliveries(call->db, call->answer, error) &&
           waits_add_resolutions(call->db, call->answer, error) &&
           show_attempts(call, &webhook, db_get_text(found.rows, 0, DELIVERY_ID), error);
}

static void show_with_account(json_object *item, const PGresult *deliveries, int row)
{
    history_show(item, deliveries, row);
    json_set_text(item, "accountId", db_get_text(deliveries, row, DELIVERY_EXTRA));
}

static bool show_unmatched(struct call *call, struct event_ids event, GError **error)
{
    g_autoptr(PGresult) events =
        event_log_find_unmatched(call->db, call->caller.account, event, error);
    if (!events)
        return false;
    json_object *items = json_object_new_array();
    json_object_object_add(call->answer, "unmatched", items);
    for (int row = 0; row < PQntuples(events); row++) {
        json_object *item = page_add_item(items);
        event_log_show(item, events, row);
        json_set_bool(item, "matched", false);
        json_set_text(item, "accountId", db_get_text(events, row, EVENT_ACCOUNT));
    }
    return true;
}

bool deliveries_trace(struct call *call, GError **error)
{
    struct page page;
    struct query_event_id event_id;
    struct query_text delivery_id;
    struct uuid delivery;
    bool with_resolution = false;
    if (!page_read(call, &page, error) || !query_event_id(call, &event_id, error) ||
        !query_text(call, "deliveryId", &delivery_id, error) ||
        !query_includes(call, "resolution", &with_resolution, error))
        return false;
    if (*delivery_id.text && !uuid_parse(delivery_id.text, &delivery))
        return refuse_field(error, "deliveryId", "must be a delivery's id");
    if (!*event_id.given.text && !*delivery_id.text)
        return refuse_field(error, "eventId", "is required, unless deliveryId is given");
    if (!history_show_progress(call, error))
        return false;
    struct event_ids event = {event_id.given.text, event_id.decoded.text};
    g_autoptr(PGresult) rows =
        history_trace(call->db, call->caller.account, event, *delivery_id.text ? &delivery : NULL,
                      &page.before, page.limit + 1, error);
    return rows &&
           waits_add_to_deliveries(
               call->db, page_answer_rows(call, rows, page.limit, show_with_account), error) &&
           (!with_resolution || add_resolutions(call, error)) && show_unmatched(call, event, error);
}
