#include "api/store/retries.h"

#include "api/store/history.h"
#include "common/db/array.h"
#include "common/rules/delivery.h"

#define BATCH 1000
#define BATCH_BYTES ((size_t)4 * 1024 * 1024)
#define MOST_EXAMINED 20000

/* A retry that is due sooner is left to come by itself: its dispatcher may not see the stamp in
 * time. */
#define IS_DUE_LATER "next_attempt_at > clock_timestamp() + interval '3 seconds'"

#define CAN_BE_MADE_DUE \
    " attempt_count > 0 AND " IS_DUE_LATER " AND NOT EXISTS (SELECT FROM hookfleet.retry_claims" \
    "  WHERE (delivery_id, attempts) = (id, attempt_count) OFFSET 0)"

/* In the form that found_count_page() reads. As in history.c, ANY(ARRAY[...]) picks the index. */
static const char waiting_sql[] =
    "SELECT " DELIVERY_COLUMNS ", matches, position FROM ("
    " SELECT *, row_number() OVER (ORDER BY id) AS position," CAN_BE_MADE_DUE " AS matches"
    " FROM (SELECT * FROM hookfleet.deliveries"
    "  WHERE webhook_id = ANY(ARRAY[$1::uuid]) AND status = 'PENDING' AND id > $2 AND id < $3"
    "  AND ($6::uuid IS NULL OR id = $6) ORDER BY webhook_id, id LIMIT $4) examined) d"
    " WHERE matches OR position = $4 ORDER BY id LIMIT $5";

static const char count_sql[] =
    "SELECT count(due_at), hookfleet.unix_ms(min(due_at)), count(*) = $2 FROM ("
    " SELECT CASE WHEN" CAN_BE_MADE_DUE " THEN next_attempt_at END AS due_at"
    " FROM (SELECT * FROM hookfleet.deliveries"
    "  WHERE webhook_id = ANY(ARRAY[$1::uuid]) AND status = 'PENDING'"
    "  ORDER BY webhook_id, id LIMIT $2) examined OFFSET 0) d";

/* Every change to a webhook waits for the stamp's transaction, so the stamp comes late. */
static const char claim_sql[] =
    "WITH wanted AS (SELECT * FROM unnest($2::uuid[], $3::int4[], $4::timestamptz[], $5::bytea[])"
    "  AS wanted (delivery_id, attempts, next_attempt_at, record)),"
    " claimed AS (INSERT INTO hookfleet.retry_claims"
    "  SELECT delivery_id, attempts, next_attempt_at FROM wanted WHERE " IS_DUE_LATER
    "  ON CONFLICT DO NOTHING RETURNING delivery_id)"
    " INSERT INTO hookfleet.backlog (webhook_id, delivery_id, attempts, record)"
    " SELECT $1, delivery_id, attempts, record FROM wanted"
    " WHERE delivery_id IN (SELECT * FROM claimed) ON CONFLICT DO NOTHING RETURNING 1";
static const char stamp_sql[] = "UPDATE hookfleet.webhooks SET retried_version = $2 WHERE id = $1";

static const char note_rest_sql[] =
    "INSERT INTO hookfleet.retry_requests VALUES ($1, $2, $3) ON CONFLICT (webhook_id)"
    " DO UPDATE SET after_id = $2, before_id = $3, served_at = now()";

static const char next_request_sql[] =
    "SELECT webhook_id, after_id, before_id FROM hookfleet.retry_requests r"
    " JOIN hookfleet.webhooks w ON w.id = webhook_id"
    " ORDER BY served_at LIMIT 1 FOR UPDATE OF w, r SKIP LOCKED";

static GBytes *pack(const PGresult *deliveries, const PGresult *bodies, int row, int64_t version)
{
    struct uuid id = db_get_uuid(deliveries, row, DELIVERY_ID);
    struct uuid webhook = db_get_uuid(deliveries, row, DELIVERY_WEBHOOK_ID);
    struct uuid body_id = db_get_uuid(deliveries, row, DELIVERY_BODY_ID);
    struct uuid original = db_get_uuid(deliveries, row, DELIVERY_RESEND_OF);
    g_autoptr(GBytes) body = db_get_bytes(bodies, row, BODY_BYTES);
    delivery_t record = HOOKFLEET__V1__DELIVERY__INIT;
    record.id = binary_of(&id, sizeof id);
    record.webhook_id = binary_of(&webhook, sizeof webhook);
    record.webhook_version = version;
    record.event_id = (char *)db_get_text(deliveries, row, DELIVERY_EVENT_ID);
    record.event_type = (char *)db_get_text(deliveries, row, DELIVERY_EVENT_TYPE);
    record.content_type = (char *)db_get_text(bodies, row, BODY_CONTENT_TYPE);
    record.body_id = binary_of(&body_id, sizeof body_id);
    record.body = binary_of(g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    record.attributes = (char *)db_get_text(bodies, row, BODY_ATTRIBUTES);
    if (db_get_text(deliveries, row, DELIVERY_RESEND_OF))
        record.resend_of = binary_of(&original, sizeof original);
    record.attempts = (uint32_t)db_get_int(deliveries, row, DELIVERY_ATTEMPT_COUNT);
    record.held_since = clock_now();
    return delivery_pack(&record);
}

static bool claim(struct db *db, const struct uuid *webhook, int64_t stamp,
                  const struct found *found, const PGresult *bodies, struct retry_tally *tally,
                  GError **error)
{
    const enum db_element types[] = {DB_UUID, DB_INT4, DB_TIMESTAMPTZ, DB_BYTEA};
    struct db_array columns[G_N_ELEMENTS(types)];
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        db_array_init(&columns[i], types[i]);
    for (int row = 0; row < found->count; row++) {
        if (!db_get_text(bodies, row, BODY_CONTENT_TYPE)) {
            tally->without_body++;
            continue;
        }
        struct uuid id = db_get_uuid(found->rows, row, DELIVERY_ID);
        g_autoptr(GBytes) record = pack(found->rows, bodies, row, stamp);
        db_array_add(&columns[0], span_of(&id, sizeof id));
        db_array_add_int(&columns[1], db_get_int(found->rows, row, DELIVERY_ATTEMPT_COUNT));
        db_array_add_time(&columns[2], db_get_int(found->rows, row, DELIVERY_NEXT_ATTEMPT_AT));
        db_array_add(&columns[3], span_of_bytes(record));
    }
    g_autoptr(PGresult) added = db_query(db, error, claim_sql, db_uuid(webhook),
                                         db_array_param(&columns[0]), db_array_param(&columns[1]),
                                         db_array_param(&columns[2]), db_array_param(&columns[3]));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        db_array_clear(&columns[i]);
    tally->queued = PQntuples(added);
    return added != NULL;
}

static bool claim_all(struct db *db, const struct uuid *webhook, int64_t stamp, struct found *found,
                      struct retry_tally *tally, GError **error)
{
    g_autoptr(PGresult) bodies = history_read_bodies_within(db, found, BATCH_BYTES, error);
    return bodies && claim(db, webhook, stamp, found, bodies, tally, error) &&
           (tally->queued == 0 ||
            db_execute(db, error, stamp_sql, db_uuid(webhook), db_int(stamp)));
}

static bool hurry_heads(struct db *db, const struct uuid *webhook, const struct found *found,
                        struct retry_tally *tally, GError **error)
{
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (int row = 0; row < found->count; row++) {
        struct uuid id = db_get_uuid(found->rows, row, DELIVERY_ID);
        db_array_add(&ids, span_of(&id, sizeof id));
    }
    g_autoptr(PGresult) hurried = db_query(db, error, "SELECT hookfleet.hurry_lines($1, $2)",
                                           db_uuid(webhook), db_array_param(&ids));
    db_array_clear(&ids);
    tally->queued = hurried ? (int)db_get_int(hurried, 0, 0) : 0;
    return hurried != NULL;
}

static bool note_rest(struct db *db, const struct retry_range *range, const char *next,
                      GError **error)
{
    if (next)
        return db_execute(db, error, note_rest_sql, db_uuid(&range->webhook), db_text(next),
                          db_uuid(&range->before));
    return range->only ||
           db_execute(db, error, "DELETE FROM hookfleet.retry_requests WHERE webhook_id = $1",
                      db_uuid(&range->webhook));
}

bool retries_make_due(struct db *db, const struct retry_range *range, struct retry_tally *tally,
                      GError **error)
{
    *tally = (struct retry_tally){0};
    g_autoptr(PGresult) webhook = db_query(
        db, error,
        "SELECT version + 1, ordering IS NOT NULL FROM hookfleet.webhooks WHERE id = $1 FOR UPDATE",
        db_uuid(&range->webhook));
    if (!webhook || !history_prefer_indexes(db, error))
        return false;
    int64_t stamp = db_get_int(webhook, 0, 0);
    g_auto(found_t)
        found = {.rows = db_query(db, error, waiting_sql, db_uuid(&range->webhook),
                                  db_uuid(&range->after), db_uuid(&range->before),
                                  db_int(MOST_EXAMINED), db_int(BATCH + 1), db_uuid(range->only))};
    if (!found_count_page(&found, BATCH, MOST_EXAMINED))
        return false;
    bool is_made = db_get_bool(webhook, 0, 1)
                       ? hurry_heads(db, &range->webhook, &found, tally, error)
                       : claim_all(db, &range->webhook, stamp, &found, tally, error);
    tally->continues = found.next != NULL;
    return is_made && note_rest(db, range, found.next, error);
}

bool retries_show_waiting(struct db *db, const struct uuid *webhook, json_object *out,
                          GError **error)
{
    if (!history_prefer_indexes(db, error))
        return false;
    g_autoptr(PGresult) row =
        db_query(db, error, count_sql, db_uuid(webhook), db_int(MOST_EXAMINED));
    if (!row)
        return false;
    json_object *retries = json_object_new_object();
    json_set_int(retries, "count", db_get_int(row, 0, 0));
    json_set_time(retries, "nextAt", db_get_int(row, 0, 1));
    json_set_bool(retries, "truncated", db_get_bool(row, 0, 2));
    json_object_object_add(out, "retries", retries);
    return true;
}

static bool serve_request(struct db *db, bool *found_work, GError **error)
{
    g_autoptr(PGresult) next = db_query(db, error, next_request_sql);
    *found_work = PQntuples(next) > 0;
    if (!*found_work)
        return next != NULL;
    struct retry_range range = {db_get_uuid(next, 0, 0), db_get_uuid(next, 0, 1),
                                db_get_uuid(next, 0, 2), NULL};
    struct retry_tally tally;
    return retries_make_due(db, &range, &tally, error);
}

bool retries_continue(struct db *db, bool *found_work, GError **error)
{
    bool served =
        db_begin(db, error) && serve_request(db, found_work, error) && db_commit(db, error);
    db_rollback(db);
    return served;
}
