#include "api/store/queue.h"

#include "common/rules/delivery.h"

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

/* The body is copied under the delivery's own id, so that it outlives the original's day. */
bool queue_add(struct call *call, const struct webhook_state *webhook,
               const struct new_delivery *delivery, GError **error)
{
    g_autoptr(GBytes) record = pack(webhook, delivery);
    call->has_queued = true;
    return db_execute(
        call->db, error,
        "WITH body AS (INSERT INTO hookfleet.loose_bodies (id, content_type, body, attributes)"
        "  VALUES ($1, $2, $3, $9)),"
        " delivery AS (INSERT INTO hookfleet.deliveries"
        "  (id, webhook_id, body_id, resend_of, status, event_id, event_type)"
        "  VALUES ($1, $4, $1, $5, 'PENDING', $6, $7))"
        " INSERT INTO hookfleet.outbox (webhook_id, record) VALUES ($4, $8)",
        db_uuid(&delivery->id), db_text(delivery->content_type), db_binary(delivery->body),
        db_uuid(&webhook->id), db_uuid(delivery->resend_of), db_text(delivery->event_id),
        db_text(delivery->event_type), db_binary(span_of_bytes(record)),
        db_text(delivery->attributes));
}
