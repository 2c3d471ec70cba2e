/* The routes that make deliveries. Each holds its webhook's row, so that requests which race see
 * each other's deliveries. */
#include "api/routes/routes.h"

#include "api/filters.h"
#include "api/rules/sweep.h"
#include "api/store/queue.h"
#include "api/store/waits.h"
#include "common/base/text.h"

#define RECOVER_BATCH 100

static bool show_new(struct call *call, const struct webhook_state *webhook, const struct uuid *id,
                     GError **error)
{
    g_auto(found_t) found = {0};
    if (!history_find(call->db, &webhook->id, uuid_format(id).text, &found, error))
        return false;
    history_show(call->answer, found.rows, 0);
    return waits_add_to_deliveries(call->db, call->answer, error);
}

static bool find_test_data(struct call *call, const char *type, json_object **data, GError **error)
{
    if (input_has(call->body, "data")) {
        *data = json_object_get(input_member(call->body, "data"));
        return true;
    }
    if (!event_types_find_example(call, type, data, error))
        return false;
    if (!*data)
        *data = json_tokener_parse("{\"message\": \"This is a test event.\"}");
    return true;
}

static json_object *test_event(json_object *data, const struct uuid *id, const char *type)
{
    g_autofree char *event_id = g_strconcat("test_", uuid_format(id).text, NULL);
    json_object *event = json_object_new_object();
    json_set_text(event, "id", event_id);
    json_set_text(event, "type", type);
    json_set_text(event, "eventType", type);
    json_object_object_add(event, "data", json_object_get(data));
    return event;
}

bool sending_test(struct call *call, GError **error)
{
    struct webhook_state webhook;
    const char *type = "webhook.test";
    g_auto(queue_t) queue = {0};
    if (!webhook_find_state(call, LOCKED, &webhook, error) ||
        !input_allow(call->body, (const char *[]){"type", "data", NULL}, error) ||
        !input_text(call->body, "type", NAME_MAX_BYTES, &type, error))
        return false;
    if (!name_check("type", span_of_text(type), error))
        return refusal_blame(error, "type");
    if (!queue_check_enabled(&webhook, error) || !queue_open(&queue, call, &webhook, error))
        return false;
    g_autoptr(webhook_t) shaper = webhook_load(call, UNLOCKED, error);
    g_autoptr(json_object) data = NULL;
    if (!shaper || !find_test_data(call, type, &data, error))
        return false;

    struct new_delivery delivery = {.id = queue_next_id(&queue),
                                    .event_type = type,
                                    .content_type = "application/json",
                                    .shaper = shaper};
    g_autoptr(json_object) event = test_event(data, &delivery.id, type);
    delivery.event_id = json_object_get_string(input_member(event, "id"));
    delivery.body = span_of_text(json_text(event));
    return queue_choose_line(call, shaper, NULL, &delivery, error) &&
           queue_add(&queue, &delivery, error) && queue_flush(&queue, error) &&
           show_new(call, &webhook, &delivery.id, error);
}

static bool queue_again(struct queue *queue, struct uuid id, const PGresult *deliveries,
                        const PGresult *bodies, int row, GError **error)
{
    struct uuid original = db_get_uuid(deliveries, row, DELIVERY_ID);
    g_autoptr(webhook_t) shaper = NULL;
    if (g_strcmp0(db_get_text(deliveries, row, DELIVERY_REASON), REASON_UNSHAPED) == 0 &&
        !(shaper = webhook_load(queue->call, UNLOCKED, error)))
        return false;
    g_autoptr(GBytes) body = db_get_bytes(bodies, row, BODY_BYTES);
    struct new_delivery delivery = {.id = id,
                                    .event_id = db_get_text(deliveries, row, DELIVERY_EVENT_ID),
                                    .event_type = db_get_text(deliveries, row, DELIVERY_EVENT_TYPE),
                                    .content_type = db_get_text(bodies, row, BODY_CONTENT_TYPE),
                                    .body = span_of_bytes(body),
                                    .attributes = db_get_text(bodies, row, BODY_ATTRIBUTES),
                                    .resend_of = &original,
                                    .shaper = shaper};
    return queue_add(queue, &delivery, error);
}

static bool resend(struct call *call, const struct webhook_state *webhook, struct found *original,
                   GError **error)
{
    g_auto(queue_t) queue = {0};
    g_autoptr(PGresult) body = history_read_bodies(call, original, error);
    if (!body || !queue_open(&queue, call, webhook, error))
        return false;
    if (db_get_bool(body, 0, BODY_IS_DROPPED))
        return refuse(error, 410, "the event's body has been erased, or is past its retention");
    if (!db_get_text(body, 0, BODY_CONTENT_TYPE))
        return refuse(error, 503, "the event's body has not been recorded yet; try again shortly");
    struct uuid id = queue_next_id(&queue);
    return queue_again(&queue, id, original->rows, body, 0, error) && queue_flush(&queue, error) &&
           show_new(call, webhook, &id, error);
}

bool sending_resend(struct call *call, GError **error)
{
    struct webhook_state webhook;
    g_auto(found_t) original = {0};
    bool force = false;
    if (!webhook_find_state(call, LOCKED, &webhook, error) ||
        !history_find(call->db, &webhook.id, call->ids[1], &original, error) ||
        !input_bool(call->body, "force", &force, error))
        return false;
    const char *status = db_get_text(original.rows, 0, DELIVERY_STATUS);
    if (!(history_status_named(status) & (IS_RESENDABLE | (force ? IS_DELIVERED : 0))))
        return refuse(
            error, 409,
            "the delivery is %s; only FAILED and SKIPPED ones can be resent, and with \"force\" DELIVERED ones",
            status);

    g_auto(found_t) pending = {0};
    if (!queue_check_enabled(&webhook, error) ||
        !input_allow(call->body, (const char *[]){"force", NULL}, error) ||
        !history_find_pending(call->db, &original, &pending, error))
        return false;
    if (pending.count == 0)
        return resend(call, &webhook, &original, error);
    history_show(call->answer, pending.rows, 0);
    return waits_add_to_deliveries(call->db, call->answer, error);
}

static bool recover(struct call *call, const struct webhook_state *webhook, struct found *found,
                    const struct sweep *sweep, GError **error)
{
    g_auto(queue_t) queue = {0};
    g_autoptr(PGresult) bodies = history_read_bodies(call, found, error);
    if (!bodies || !queue_open(&queue, call, webhook, error))
        return false;
    g_autoptr(GHashTable) queued = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int without_body = 0;
    for (int row = 0; row < found->count; row++) {
        if (!db_get_text(bodies, row, BODY_CONTENT_TYPE))
            without_body++;
        else if (g_hash_table_add(queued, history_event_key(found->rows, bodies, row)) &&
                 !queue_again(&queue, queue_next_id(&queue), found->rows, bodies, row, error))
            return false;
    }
    sweep_show(call->answer, sweep, found->next, g_hash_table_size(queued), without_body);
    return queue_flush(&queue, error);
}

bool sending_recover(struct call *call, GError **error)
{
    static const char *const members[] = {"since", "until",   "events", "status",
                                          "event", "eventId", "cursor", NULL};
    struct webhook_state webhook;
    g_auto(sweep_t) sweep = {0};
    if (!webhook_find_state(call, LOCKED, &webhook, error) ||
        !input_allow(call->body, members, error) ||
        !sweep_read(call->body, clock_now(), &sweep, error) ||
        !queue_check_enabled(&webhook, error))
        return false;
    struct search search = {.webhook = webhook.id,
                            .after = sweep.after,
                            .before = sweep.before,
                            .unresolved = true,
                            .resent_since = sweep.began,
                            .types = sweep.types,
                            .skips_tests = true,
                            .oldest_first = true,
                            .limit = RECOVER_BATCH};
    struct filter_texts texts;
    g_auto(found_t) found = {0};
    return filters_of_body(call, &texts, &search, error) &&
           history_search(call->db, &search, &found, error) &&
           recover(call, &webhook, &found, &sweep, error);
}
