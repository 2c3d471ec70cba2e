#include "api/store/queue.h"

#include "common/rules/delivery.h"
#include "common/rules/event_view.h"
#include "common/rules/line.h"

#define FLUSH_BYTES ((size_t)256 * 1024)

/* A body is copied under its delivery's own id, so that it outlives the original's day. */
static const char write_sql[] =
    "WITH new AS (SELECT *, CASE WHEN own_line IS NOT NULL THEN coalesce("
    "   (SELECT line FROM hookfleet.deliveries WHERE id = given.resend_of), own_line) END AS line"
    "  FROM unnest($2::uuid[], $3::uuid[], $4::text[], $5::text[], $6::text[], $7::text[],"
    "   $8::bytea[], $9::bytea[], $10::text[], $11::int8[]) WITH ORDINALITY"
    "  AS given (id, resend_of, event_id, event_type, content_type, attributes, body, record,"
    "   failure, own_line, place)),"
    " bodies AS (INSERT INTO hookfleet.loose_bodies (id, content_type, body, attributes)"
    "  SELECT id, content_type, body, attributes FROM new),"
    " made AS (INSERT INTO hookfleet.deliveries"
    "  (id, webhook_id, body_id, resend_of, event_id, event_type, reason, status, line)"
    "  SELECT id, $1::uuid, id, resend_of, event_id, event_type, failure::hookfleet.reason,"
    "  CASE WHEN failure IS NULL THEN 'PENDING' ELSE 'FAILED' END::hookfleet.status, line FROM new),"
    " relayed AS (INSERT INTO hookfleet.outbox (webhook_id, record)"
    "  SELECT $1, record FROM new WHERE failure IS NULL AND line IS NULL ORDER BY place)"
    " SELECT hookfleet.join_lines(array_agg($1), array_agg(line ORDER BY place),"
    "  array_agg(id ORDER BY place), array_agg(record ORDER BY place))"
    " FROM new WHERE failure IS NULL AND line IS NOT NULL HAVING count(*) > 0";

static const enum db_element column_types[QUEUE_COLUMNS] = {
    DB_UUID, DB_UUID, DB_TEXT, DB_TEXT, DB_TEXT, DB_TEXT, DB_BYTEA, DB_BYTEA, DB_TEXT, DB_INT8};

bool queue_check_enabled(const struct webhook_state *webhook, GError **error)
{
    if (webhook->deleted)
        return refuse(error, 409, "the webhook has been deleted");
    return webhook->enabled || refuse(error, 409, "the webhook is disabled; enable it first");
}

void queue_clear(struct queue *queue)
{
    for (size_t i = 0; queue->bytes > 0 && i < QUEUE_COLUMNS; i++)
        db_array_clear(&queue->columns[i]);
    queue->bytes = 0;
}

bool queue_open(struct queue *queue, struct call *call, const struct webhook_state *webhook,
                GError **error)
{
    *queue = (struct queue){call, webhook, .now = clock_now()};
    g_autoptr(PGresult) open =
        db_query(call->db, error, "SELECT hookfleet.open_day($1)", db_time(queue->now));
    return open && (db_get_bool(open, 0, 0) ||
                    error_set(error, ERROR_INTERNAL, "today has been dropped: check the clock"));
}

struct uuid queue_next_id(struct queue *queue)
{
    return uuid_ranked(uuid_random(queue->now), queue->ids++);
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

bool queue_flush(struct queue *queue, GError **error)
{
    if (queue->bytes == 0)
        return true;
    struct db_param params[1 + QUEUE_COLUMNS] = {db_uuid(&queue->webhook->id)};
    for (size_t i = 0; i < QUEUE_COLUMNS; i++)
        params[1 + i] = db_array_param(&queue->columns[i]);
    queue->call->has_queued = true;
    bool written =
        db_execute_params(queue->call->db, write_sql, params, G_N_ELEMENTS(params), error);
    queue_clear(queue);
    return written;
}

static bool add_row(struct queue *queue, const struct new_delivery *delivery, const char *failure,
                    GError **error)
{
    struct db_array *column = queue->columns;
    for (size_t i = 0; queue->bytes == 0 && i < QUEUE_COLUMNS; i++)
        db_array_init(&column[i], column_types[i]);
    g_autoptr(GBytes) record = pack(queue->webhook, delivery);
    db_array_add(column++, span_of(&delivery->id, sizeof(struct uuid)));
    db_array_add(column++, span_of(delivery->resend_of, sizeof(struct uuid)));
    db_array_add(column++, span_of_text(delivery->event_id));
    db_array_add(column++, span_of_text(delivery->event_type));
    db_array_add(column++, span_of_text(delivery->content_type));
    db_array_add(column++, span_of_text(delivery->attributes));
    db_array_add(column++, delivery->body);
    db_array_add(column++, span_of_bytes(record));
    db_array_add(column++, span_of_text(failure));
    if (queue->webhook->is_ordered)
        db_array_add_int(column, delivery->line);
    else
        db_array_add(column, span_of(NULL, 0));
    queue->bytes += g_bytes_get_size(record);
    return queue->bytes < FLUSH_BYTES || queue_flush(queue, error);
}

bool queue_add(struct queue *queue, const struct new_delivery *delivery, GError **error)
{
    if (!delivery->shaper || !webhook_has_template(delivery->shaper))
        return add_row(queue, delivery, NULL, error);
    g_autoptr(pointer_set_t) pointers = webhook_pointers(delivery->shaper);
    g_auto(event_view_t) view = event_view_of(delivery->event_id, delivery->event_type,
                                              delivery->body, delivery->attributes, pointers);
    g_autoptr(GBytes) rendered = webhook_render(delivery->shaper, &view, NULL);
    if (!rendered)
        return add_row(queue, delivery, REASON_UNSHAPED, error);
    struct new_delivery shaped = *delivery;
    shaped.content_type = RENDERED_CONTENT_TYPE;
    shaped.body = span_of_bytes(rendered);
    return add_row(queue, &shaped, NULL, error);
}
