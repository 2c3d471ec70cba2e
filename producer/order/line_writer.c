#include "producer/order/line_writer.h"

#include "common/db/array.h"

#define BATCH_BYTES ((size_t)8 * 1024 * 1024)

/* One batch locks its webhooks in the order of their ids, and several cannot. So a transaction that
 * has several runs alone. */
#define BATCH_LOCK "(hashtext('hookfleet.join_lines'))"

static const char days_sql[] =
    "SELECT array_agg(day) FROM (SELECT DISTINCT date_trunc('day', hookfleet.id_time(id), 'UTC')"
    " AS day FROM unnest($1::uuid[]) id OFFSET 0) days WHERE hookfleet.open_day(day)";

/* A day that has been dropped is the recorder's to bring back, with the attempt's result. */
#define IS_IN_OPEN_DAY "date_trunc('day', hookfleet.id_time(id), 'UTC') = ANY ($12::timestamptz[])"
static const char history_sql[] =
    "WITH bodies AS (INSERT INTO hookfleet.loose_bodies (id, content_type, body, attributes)"
    "  SELECT * FROM unnest($8::uuid[], $9::text[], $10::bytea[], $11::text[]) AS new (id)"
    "  WHERE " IS_IN_OPEN_DAY " ON CONFLICT DO NOTHING)"
    " INSERT INTO hookfleet.deliveries"
    "  (id, webhook_id, body_id, event_id, event_type, line, reason, status)"
    " SELECT id, webhook_id, body_id, event_id, event_type, line, ending::hookfleet.reason,"
    "  CASE WHEN ending IS NULL THEN 'PENDING'::hookfleet.status"
    "   WHEN ending = 'disabled' THEN 'SKIPPED' ELSE 'FAILED' END"
    " FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::text[], $5::text[], $6::int8[], $7::text[])"
    "  AS new (id, webhook_id, body_id, event_id, event_type, line, ending)"
    " WHERE " IS_IN_OPEN_DAY " ON CONFLICT DO NOTHING";

enum column {
    /* Of history's deliveries. */
    ID,
    WEBHOOK,
    BODY_ID,
    EVENT_ID,
    EVENT_TYPE,
    LINE,
    ENDING,
    /* Of its bodies. */
    OWN_ID,
    OWN_TYPE,
    OWN_BYTES,
    OWN_ATTRIBUTES,
    /* Of the lines. */
    ROW_WEBHOOK,
    ROW_LINE,
    ROW_ID,
    ROW_RECORD,
    COLUMNS
};

static const enum db_element types[COLUMNS] = {DB_UUID, DB_UUID, DB_UUID, DB_TEXT, DB_TEXT,
                                               DB_INT8, DB_TEXT, DB_UUID, DB_TEXT, DB_BYTEA,
                                               DB_TEXT, DB_UUID, DB_INT8, DB_UUID, DB_BYTEA};

struct line_writer {
    struct db *db;
    struct db_array columns[COLUMNS];
    bool has_lock;
};

static void begin_batch(struct line_writer *writer)
{
    for (int i = 0; i < COLUMNS; i++)
        db_array_init(&writer->columns[i], types[i]);
}

static void end_batch(struct line_writer *writer)
{
    for (int i = 0; i < COLUMNS; i++)
        db_array_clear(&writer->columns[i]);
}

struct line_writer *line_writer_new(struct db *db)
{
    struct line_writer *writer = g_new(struct line_writer, 1);
    *writer = (struct line_writer){.db = db};
    begin_batch(writer);
    return writer;
}

void line_writer_free(struct line_writer *writer)
{
    end_batch(writer);
    g_free(writer);
}

static bool write_history(struct line_writer *writer, GError **error)
{
    struct db_param params[ROW_WEBHOOK + 1];
    for (int i = 0; i < ROW_WEBHOOK; i++)
        params[i] = db_array_param(&writer->columns[i]);
    g_autoptr(PGresult) days = db_query(writer->db, error, days_sql, params[ID]);
    if (!days)
        return false;
    params[ROW_WEBHOOK] = db_text(db_get_text(days, 0, 0));
    return db_execute_params(writer->db, history_sql, params, G_N_ELEMENTS(params), error);
}

/* The lines come last, since their dispatchers wait from then until the commit. */
static bool write_batch(struct line_writer *writer, const char *lock_sql, GError **error)
{
    struct db_array *columns = writer->columns;
    if (columns[ID].count == 0)
        return true;
    writer->has_lock = writer->has_lock || db_script(writer->db, lock_sql, error);
    bool written =
        writer->has_lock && write_history(writer, error) &&
        db_execute(writer->db, error, "SELECT hookfleet.join_lines($1, $2, $3, $4)",
                   db_array_param(&columns[ROW_WEBHOOK]), db_array_param(&columns[ROW_LINE]),
                   db_array_param(&columns[ROW_ID]), db_array_param(&columns[ROW_RECORD]));
    written =
        written && db_execute(writer->db, error, "SELECT hookfleet.drop_erased_lines($1, $2, $3)",
                              db_array_param(&columns[ID]), db_array_param(&columns[WEBHOOK]),
                              db_array_param(&columns[BODY_ID]));
    end_batch(writer);
    begin_batch(writer);
    return written;
}

static size_t batch_bytes(const struct line_writer *writer)
{
    size_t bytes = 0;
    for (int i = 0; i < COLUMNS; i++)
        bytes += writer->columns[i].bytes->len;
    return bytes;
}

bool line_writer_add(struct line_writer *writer, const struct lined *lined, GError **error)
{
    const delivery_t *delivery = lined->delivery;
    struct db_array *columns = writer->columns;
    db_array_add(&columns[ID], span_of_binary(delivery->id));
    db_array_add(&columns[WEBHOOK], span_of_binary(delivery->webhook_id));
    db_array_add(&columns[BODY_ID], span_of_binary(delivery->body_id));
    db_array_add(&columns[EVENT_ID], span_of_text(delivery->event_id));
    db_array_add(&columns[EVENT_TYPE], span_of_text(delivery->event_type));
    db_array_add_int(&columns[LINE], lined->line);
    db_array_add(&columns[ENDING], span_of_text(lined->ending));
    if (lined->has_own_body) {
        db_array_add(&columns[OWN_ID], span_of_binary(delivery->body_id));
        db_array_add(&columns[OWN_TYPE], span_of_text(delivery->content_type));
        db_array_add(&columns[OWN_BYTES], span_of_binary(delivery->body));
        db_array_add(&columns[OWN_ATTRIBUTES], span_of_text(delivery->attributes));
    }
    if (!lined->ending) {
        g_autoptr(GBytes) record = delivery_pack(delivery);
        db_array_add(&columns[ROW_WEBHOOK], span_of_binary(delivery->webhook_id));
        db_array_add_int(&columns[ROW_LINE], lined->line);
        db_array_add(&columns[ROW_ID], span_of_binary(delivery->id));
        db_array_add(&columns[ROW_RECORD], span_of_bytes(record));
    }
    return batch_bytes(writer) < BATCH_BYTES ||
           write_batch(writer, "SELECT pg_advisory_xact_lock" BATCH_LOCK, error);
}

bool line_writer_finish(struct line_writer *writer, GError **error)
{
    return write_batch(writer, "SELECT pg_advisory_xact_lock_shared" BATCH_LOCK, error);
}
