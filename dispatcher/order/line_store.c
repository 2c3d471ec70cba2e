#include "dispatcher/order/line_store.h"

#include "common/db/array.h"
#include "common/rules/retry.h"

/* The row with no webhook brings the snapshot. */
static const char news_sql[] =
    "SELECT NULL, 0, 0, 0, 0, pg_current_snapshot()::text UNION ALL"
    " SELECT webhook_id, count, bytes, hookfleet.unix_ms(oldest_at),"
    "  ceil(1000 * extract(epoch FROM due_at - clock_timestamp()))::int8, NULL"
    " FROM hookfleet.line_sets"
    " WHERE $1::pg_snapshot IS NULL OR NOT pg_visible_in_snapshot(changed_in, $1)";

/* Each visit has a slice of the arrays from $11 on. */
static const char visits_sql[] =
    "SELECT visit - 1, served.* FROM unnest($1::uuid[], $2::int8[], $3::int8[], $4::int8[],"
    "  $5::text[], $6::text[], $7::int4[], $8::int4[], $9::int4[], $10::int4[]) WITH ORDINALITY"
    "  AS visits (webhook, lease, wanted, most_bytes, cause, detail, a, b, c, d, visit),"
    " hookfleet.serve_lines(webhook, $16, $17, lease, $18, wanted, most_bytes,"
    "  cause::hookfleet.wait_cause, detail, ($11::int8[])[a:b], ($12::int8[])[c:d],"
    "  ($13::uuid[])[c:d], ($14::int4[])[c:d], ($15::int8[])[c:d]) served";

enum parameter {
    WEBHOOK,
    LEASE,
    WANTED,
    MOST_BYTES,
    CAUSE,
    DETAIL,
    FIRST_IN_HAND,
    LAST_IN_HAND,
    FIRST_STEP,
    LAST_STEP,
    IN_HAND,
    STEP_LINE,
    STEP_DELIVERY,
    STEP_ATTEMPTS,
    STEP_WAIT,
    ARRAYS
};

static const enum db_element types[ARRAYS] = {DB_UUID, DB_INT8, DB_INT8, DB_INT8, DB_TEXT,
                                              DB_TEXT, DB_INT4, DB_INT4, DB_INT4, DB_INT4,
                                              DB_INT8, DB_INT8, DB_UUID, DB_INT4, DB_INT8};

enum column {
    VISIT,
    HEAD_LINE,
    HEAD_ATTEMPTS,
    HEAD_RECORD,
    COUNT,
    BYTES,
    OLDEST_AT,
    DUE_IN,
    SKIPPED,
    EXPIRED
};

static bool read_news(struct line_store *store, struct db *db, struct line_round *round,
                      GError **error)
{
    g_autoptr(PGresult) rows = db_query(
        db, error, news_sql, db_text(round->wanted_news == NEWS_ALL ? NULL : store->snapshot));
    for (int row = 0; row < PQntuples(rows); row++) {
        if (!db_get_text(rows, row, 0)) {
            g_free(store->snapshot);
            store->snapshot = g_strdup(db_get_text(rows, row, 5));
            continue;
        }
        struct line_summary summary = {db_get_uuid(rows, row, 0), db_get_int(rows, row, 1),
                                       db_get_int(rows, row, 2), db_get_int(rows, row, 3),
                                       db_get_int(rows, row, 4)};
        g_array_append_val(round->news, summary);
    }
    return rows != NULL;
}

static void add_visit(struct db_array *arrays, const struct line_visit *visit)
{
    db_array_add(&arrays[WEBHOOK], span_of(&visit->webhook, sizeof visit->webhook));
    db_array_add_int(&arrays[LEASE], visit->lease);
    db_array_add_int(&arrays[WANTED], visit->wanted);
    db_array_add_int(&arrays[MOST_BYTES], (int64_t)visit->most_bytes);
    db_array_add(&arrays[CAUSE], span_of_text(visit->cause));
    db_array_add(&arrays[DETAIL], span_of_text(visit->detail));

    db_array_add_int(&arrays[FIRST_IN_HAND], arrays[IN_HAND].count + 1);
    for (guint i = 0; i < visit->in_hand->len; i++)
        db_array_add_int(&arrays[IN_HAND], g_array_index(visit->in_hand, int64_t, i));
    db_array_add_int(&arrays[LAST_IN_HAND], arrays[IN_HAND].count);

    db_array_add_int(&arrays[FIRST_STEP], arrays[STEP_LINE].count + 1);
    for (guint i = 0; i < visit->steps->len; i++) {
        const struct line_step *step = &g_array_index(visit->steps, struct line_step, i);
        db_array_add_int(&arrays[STEP_LINE], step->line);
        db_array_add(&arrays[STEP_DELIVERY], span_of(&step->delivery, sizeof step->delivery));
        db_array_add_int(&arrays[STEP_ATTEMPTS], step->attempts);
        db_array_add_int(&arrays[STEP_WAIT], step->wait);
    }
    db_array_add_int(&arrays[LAST_STEP], arrays[STEP_LINE].count);
}

static void take_answer(const PGresult *answers, int row, struct line_visit *visit)
{
    struct found_head head = {db_get_binary_int(answers, row, HEAD_LINE),
                              (unsigned)db_get_binary_int(answers, row, HEAD_ATTEMPTS),
                              db_get_binary(answers, row, HEAD_RECORD)};
    if (head.record.data) {
        g_array_append_val(visit->heads, head);
        return;
    }
    visit->summary = (struct line_summary){
        visit->webhook, db_get_binary_int(answers, row, COUNT),
        db_get_binary_int(answers, row, BYTES), db_get_binary_int(answers, row, OLDEST_AT),
        PQgetisnull(answers, row, DUE_IN) ? NEVER : db_get_binary_int(answers, row, DUE_IN)};
    visit->is_refused = visit->summary.count < 0;
    visit->skipped = db_get_binary_int(answers, row, SKIPPED);
    visit->expired = db_get_binary_int(answers, row, EXPIRED);
}

static bool make_visits(struct line_store *store, struct db *db, struct line_round *round,
                        GError **error)
{
    struct line_visit *visits = (struct line_visit *)round->visits->data;
    struct db_array arrays[ARRAYS];
    struct db_param params[] = {
        [ARRAYS] = db_uuid(&store->holder), db_int(round->number), db_int(RETRY_MAX_HELD_MS)};
    for (int i = 0; i < ARRAYS; i++)
        db_array_init(&arrays[i], types[i]);
    for (guint i = 0; i < round->visits->len; i++)
        add_visit(arrays, &visits[i]);
    for (int i = 0; i < ARRAYS; i++)
        params[i] = db_array_param(&arrays[i]);
    store->answers = db_query_binary(db, visits_sql, params, G_N_ELEMENTS(params), error);
    for (int i = 0; i < ARRAYS; i++)
        db_array_clear(&arrays[i]);
    for (int row = 0; row < PQntuples(store->answers); row++)
        take_answer(store->answers, row, &visits[db_get_binary_int(store->answers, row, VISIT)]);
    return store->answers != NULL;
}

bool line_store_run(struct line_store *store, struct db *db, struct line_round *round,
                    GError **error)
{
    return (round->wanted_news == NEWS_NONE || read_news(store, db, round, error)) &&
           (round->visits->len == 0 || make_visits(store, db, round, error));
}

void line_store_end_round(struct line_store *store)
{
    g_clear_pointer(&store->answers, PQclear);
}

void line_store_clear(struct line_store *store)
{
    line_store_end_round(store);
    g_clear_pointer(&store->snapshot, g_free);
}
