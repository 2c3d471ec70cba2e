#include "recorder/backlog/parked_rows.h"

#include "common/db/array.h"
#include "common/rules/delivery.h"

typedef Hookfleet__V1__ParkedBatch parked_batch_t;
typedef Hookfleet__V1__ParkedBatch__Parked parked_t;

/* A delivery can be parked twice, after a crash. A retry that has been claimed is made through the
 * claim's row, and not again. */
static const char insert_sql[] =
    "INSERT INTO hookfleet.backlog (webhook_id, waiting_since, delivery_id, attempts, record)"
    " SELECT * FROM (SELECT unnest($1::uuid[]), unnest($2::timestamptz[]), unnest($3::uuid[]),"
    "  unnest($4::int4[]), unnest($5::bytea[])) AS parked (webhook, since, id, made, record)"
    " WHERE made = 0 OR (SELECT true FROM hookfleet.retry_claims"
    "  WHERE (delivery_id, attempts) = (id, made)) IS NULL"
    " ON CONFLICT (delivery_id, attempts) DO NOTHING";

/* From then on the webhook's dispatcher keeps it. This touches only rows that the insert locked. */
static const char first_cause_sql[] =
    "UPDATE hookfleet.backlogs SET cause = told.cause::hookfleet.wait_cause,"
    " detail = nullif(told.detail, '')"
    " FROM unnest($1::uuid[], $2::text[], $3::text[]) AS told (webhook, cause, detail)"
    " WHERE webhook_id = webhook AND backlogs.cause IS NULL AND changed_in = pg_current_xact_id()";

enum {
    WEBHOOK,
    WAITING_SINCE,
    DELIVERY,
    ATTEMPTS,
    RECORD,
    CAUSE_OF,
    CAUSE,
    DETAIL,
    COLUMNS
};

static const enum db_element types[COLUMNS] = {DB_UUID,  DB_TIMESTAMPTZ, DB_UUID, DB_INT4,
                                               DB_BYTEA, DB_UUID,        DB_TEXT, DB_TEXT};

struct rows {
    struct db_array columns[COLUMNS];
    GHashTable *with_cause; /* webhooks' ids */
};

static void parked_batch_free(parked_batch_t *batch)
{
    hookfleet__v1__parked_batch__free_unpacked(batch, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parked_batch_t, parked_batch_free)

static parked_batch_t *parked_batch_unpack(struct span value)
{
    return hookfleet__v1__parked_batch__unpack(NULL, value.size, (const uint8_t *)value.data);
}

static bool add_row(struct rows *rows, const parked_t *parked, int64_t appended_at, GError **error)
{
    g_autoptr(delivery_t) delivery = delivery_unpack(span_of_binary(parked->delivery), error);
    if (!delivery)
        return false;
    struct db_array *columns = rows->columns;
    int64_t since = (delivery->held_since ? delivery->held_since : appended_at) - delivery->held_ms;
    db_array_add(&columns[WEBHOOK], span_of_binary(delivery->webhook_id));
    db_array_add_time(&columns[WAITING_SINCE], MAX(since, 1));
    db_array_add(&columns[DELIVERY], span_of_binary(delivery->id));
    db_array_add_int(&columns[ATTEMPTS], delivery->attempts);
    db_array_add(&columns[RECORD], span_of_binary(parked->delivery));

    struct uuid webhook = delivery_webhook(delivery);
    if (*parked->cause && !g_hash_table_contains(rows->with_cause, &webhook)) {
        g_hash_table_add(rows->with_cause, g_memdup2(&webhook, sizeof webhook));
        db_array_add(&columns[CAUSE_OF], span_of_binary(delivery->webhook_id));
        db_array_add(&columns[CAUSE], span_of_text(parked->cause));
        db_array_add(&columns[DETAIL], span_of_text(parked->detail));
    }
    return true;
}

static bool add_records(struct rows *rows, const struct cargo *cargo, GError **error)
{
    for (guint i = 0; i < cargo->record_count; i++) {
        g_autoptr(parked_batch_t) batch = parked_batch_unpack(cargo->records[i].value);
        if (!batch || batch->n_parked == 0)
            return error_set(error, ERROR_INVALID, "it is not a record of parked deliveries");
        for (size_t each = 0; each < batch->n_parked; each++) {
            if (!add_row(rows, batch->parked[each], cargo->records[i].appended_at, error))
                return false;
        }
    }
    return true;
}

static bool store_rows(struct rows *rows, struct db *db, GError **error)
{
    struct db_param params[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        params[i] = db_array_param(&rows->columns[i]);
    return rows->columns[WEBHOOK].count == 0 ||
           (db_execute_params(db, insert_sql, params, CAUSE_OF, error) &&
            db_execute_params(db, first_cause_sql, params + CAUSE_OF, COLUMNS - CAUSE_OF, error));
}

bool parked_rows_write(void *unused G_GNUC_UNUSED, struct db *db, const struct cargo *cargo,
                       GError **error)
{
    struct rows rows = {.with_cause = g_hash_table_new_full(uuid_hash, uuid_equal, g_free, NULL)};
    for (int i = 0; i < COLUMNS; i++)
        db_array_init(&rows.columns[i], types[i]);
    bool written = add_records(&rows, cargo, error) && store_rows(&rows, db, error);
    for (int i = 0; i < COLUMNS; i++)
        db_array_clear(&rows.columns[i]);
    g_hash_table_unref(rows.with_cause);
    return written;
}

GPtrArray *parked_rows_split(struct span value)
{
    g_autoptr(parked_batch_t) batch = parked_batch_unpack(value);
    if (!batch)
        return NULL;
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < batch->n_parked; i++) {
        parked_batch_t piece = HOOKFLEET__V1__PARKED_BATCH__INIT;
        piece.n_parked = 1;
        piece.parked = &batch->parked[i];
        uint8_t *bytes = g_malloc(hookfleet__v1__parked_batch__get_packed_size(&piece));
        g_ptr_array_add(pieces,
                        g_bytes_new_take(bytes, hookfleet__v1__parked_batch__pack(&piece, bytes)));
    }
    return pieces;
}
