#include "api/store/queue.h"

#include "common/rules/delivery.h"
#include "common/rules/event_view.h"
#include "common/rules/line.h"

bool queue_check_enabled(const struct webhook_state *webhook, GError **error)
{
    if (webhook->deleted)
        return refuse(error, 409, "the webhook has been deleted");
    return webhook->enabled || refuse(error, 409, "the webhook is disabled; enable it first");
}

bool queue_open(struct call *call, int64_t *now, GError **error)
{
    *now = clock_now();
    g_autoptr(PGresult) open =
        db_query(call->db, error, "SELECT hookfleet.open_day($1)", db_time(*now));
    return open && (db_get_bool(open, 0, 0) ||
                    error_set(error, ERROR_INTERNAL, "today has been dropped: check the clock"));
}

static ProtobufCBinaryData field_of(const void *data, size_t size)
{
    return (ProtobufCBinaryData){data ? size : 0, (uint8_t *)data};
}

static GBytes *pack(const struct webhook_state *webhook, const struct new_delivery *delivery)
{
    Hookfleet__V1__Delivery record = HOOKFLEET__V1__DELIVERY__INIT;
    record.id = field_of(&delivery->id, sizeof(struct uuid));
    record.webhook_id = field_of(&webhook->id, sizeof(struct uuid));
    record.webhook_version = webhook->version;
    record.event_id = (char *)delivery->event_id;
    record.event_type = (char *)delivery->event_type;
    record.content_type = (char *)delivery->content_type;
    record.body_id = record.id;
    record.body = field_of(delivery->body.data, delivery->body.size);
    record.attributes = (char *)delivery->attributes;
    record.resend_of = field_of(delivery->resend_of, sizeof(struct uuid));
    return delivery_pack(&record);
}

bool queue_choose_line(struct call *call, const struct webhook *webhook, const struct uuid *logged,
                       struct new_delivery *delivery, GError **error)
{
    if (webhook->ordering == ORDERING_NONE)
        return true;
    g_autoptr(PGresult) key =
        db_query(call->db, error, "SELECT (SELECT key_hash FROM hookfleet.events WHERE id = $1)",
                 db_uuid(logged));
    if (!key)
        return false;
    struct event_parts event = {.body = json_body_of(delivery->body, NULL),
                                .id = delivery->event_id,
                                .type = delivery->event_type,
                                .account = webhook->account};
    delivery->line = line_choose(webhook, &event, db_get_int(key, 0, 0), &delivery->id);
    return true;
}

/* The body is copied under the delivery's own id, so that it outlives the original's day. */
static bool write_rows(struct call *call, const struct webhook_state *webhook,
                       const struct new_delivery *delivery, const char *failure, GError **error)
{
    g_autoptr(GBytes) record = pack(webhook, delivery);
    call->has_queued = true;
    return db_execute(
        call->db, error,
        "WITH body AS (INSERT INTO hookfleet.loose_bodies (id, content_type, body, attributes)"
        "  VALUES ($1, $2, $3, $9)),"
        " delivery AS (INSERT INTO hookfleet.deliveries"
        "  (id, webhook_id, body_id, resend_of, event_id, event_type, reason, status, line)"
        "  VALUES ($1, $4, $1, $5, $6, $7, $10::hookfleet.reason,"
        "  CASE WHEN $10 IS NULL THEN 'PENDING' ELSE 'FAILED' END::hookfleet.status,"
        "  CASE WHEN $11::int8 IS NOT NULL"
        "   THEN coalesce((SELECT line FROM hookfleet.deliveries WHERE id = $5), $11) END)"
        "  RETURNING line),"
        " relayed AS (INSERT INTO hookfleet.outbox (webhook_id, record)"
        "  SELECT $4, $8::bytea WHERE $10 IS NULL AND $11 IS NULL)"
        " SELECT hookfleet.join_lines(ARRAY[$4], ARRAY[line], ARRAY[$1], ARRAY[$8])"
        " FROM delivery WHERE $10 IS NULL AND line IS NOT NULL",
        db_uuid(&delivery->id), db_text(delivery->content_type), db_binary(delivery->body),
        db_uuid(&webhook->id), db_uuid(delivery->resend_of), db_text(delivery->event_id),
        db_text(delivery->event_type), db_binary(span_of_bytes(record)),
        db_text(delivery->attributes), db_text(failure),
        webhook->is_ordered ? db_int(delivery->line) : db_null());
}

bool queue_add(struct call *call, const struct webhook_state *webhook,
               const struct new_delivery *delivery, GError **error)
{
    if (!delivery->shaper || !webhook_has_template(delivery->shaper))
        return write_rows(call, webhook, delivery, NULL, error);
    g_autoptr(pointer_set_t) pointers = webhook_pointers(delivery->shaper);
    g_auto(event_view_t) view = event_view_of(delivery->event_id, delivery->event_type,
                                              delivery->body, delivery->attributes, pointers);
    g_autoptr(GBytes) rendered = webhook_render(delivery->shaper, &view, NULL);
    if (!rendered)
        return write_rows(call, webhook, delivery, REASON_UNSHAPED, error);
    struct new_delivery shaped = *delivery;
    shaped.content_type = RENDERED_CONTENT_TYPE;
    shaped.body = span_of_bytes(rendered);
    return write_rows(call, webhook, &shaped, NULL, error);
}
