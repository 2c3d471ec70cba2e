#include "recorder/trouble/streak_store.h"

#include "common/db/array.h"

/* An index has this condition. */
#define ASKS "(disable_after <> 'off' OR disable_on_gone)"

#define SUCCESS "greatest(old.succeeded_at, excluded.succeeded_at)"
#define OF_LAST_FAILURE(column) \
    " " column " = CASE WHEN excluded.failed_at > old.failed_at THEN excluded." column \
    " ELSE old." column " END,"

/* Batches come in any order. Where a success splits what is known of a streak, the streak is taken
 * for the shortest that it can be. Rows are locked in the order of their ids. */
static const char merge_sql[] =
    "WITH merged AS (INSERT INTO hookfleet.streaks AS old (webhook_id, succeeded_at, failing_since,"
    "  failed_at, failures, gone_at, exhausted_at, exhausted_since, exhausted, http_status, error,"
    "  error_detail, due_at)"
    " SELECT *, CASE WHEN failed_at > 0 THEN now() END"
    " FROM unnest($2::uuid[], $3::int8[], $4::int8[], $5::int8[], $6::int8[], $7::int8[],"
    "  $8::int8[], $9::int8[], $10::int8[], $11::int4[], $12::text[], $13::text[])"
    "  AS batch (webhook_id, succeeded_at, failing_since, failed_at)"
    " WHERE $1 OR EXISTS (SELECT FROM hookfleet.webhooks WHERE id = webhook_id AND " ASKS ")"
    " ORDER BY webhook_id"
    " ON CONFLICT (webhook_id) DO UPDATE SET succeeded_at = " SUCCESS ","
    " failing_since = coalesce(least("
    "  hookfleet.unbroken_since(old.failing_since, old.failed_at, " SUCCESS "),"
    "  hookfleet.unbroken_since(excluded.failing_since, excluded.failed_at, " SUCCESS ")), 0),"
    " failed_at = greatest(old.failed_at, excluded.failed_at),"
    " failures = CASE WHEN old.failing_since > " SUCCESS " THEN old.failures ELSE 0 END"
    "  + CASE WHEN excluded.failing_since > " SUCCESS " THEN excluded.failures ELSE 0 END,"
    " gone_at = greatest(old.gone_at, excluded.gone_at),"
    " exhausted_at = greatest(old.exhausted_at, excluded.exhausted_at),"
    " exhausted_since = coalesce(least(nullif(old.exhausted_since, 0),"
    "  nullif(excluded.exhausted_since, 0)), 0),"
    " exhausted = old.exhausted + excluded.exhausted,"
    /* clang-format off */
    OF_LAST_FAILURE("http_status") OF_LAST_FAILURE("error") OF_LAST_FAILURE("error_detail")
    /* clang-format on */
    " due_at = least(old.due_at, excluded.due_at,"
    "  CASE WHEN old.told_failing_since > 0 THEN now() END)"
    " RETURNING due_at) SELECT bool_or(due_at <= now()) FROM merged";

static void add_row(struct db_array *column, const struct streak *streak)
{
    const int64_t numbers[] = {streak->succeeded_at,    streak->failing_since, streak->failed_at,
                               streak->failures,        streak->gone_at,       streak->exhausted_at,
                               streak->exhausted_since, streak->exhausted,     streak->http_status};
    db_array_add(column++, span_of(&streak->webhook, sizeof streak->webhook));
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        db_array_add_int(column++, numbers[i]);
    db_array_add(column++, span_of_text(streak->error));
    db_array_add(column, span_of_text(streak->error_detail));
}

static PGresult *merge(struct db *db, const GArray *streaks, bool watches_all, GError **error)
{
    static const enum db_element types[] = {DB_UUID, DB_INT8, DB_INT8, DB_INT8, DB_INT8, DB_INT8,
                                            DB_INT8, DB_INT8, DB_INT8, DB_INT4, DB_TEXT, DB_TEXT};
    struct db_array columns[G_N_ELEMENTS(types)];
    struct db_param params[1 + G_N_ELEMENTS(types)] = {db_bool(watches_all)};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        db_array_init(&columns[i], types[i]);
    for (guint i = 0; i < streaks->len; i++)
        add_row(columns, &g_array_index(streaks, struct streak, i));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        params[1 + i] = db_array_param(&columns[i]);
    PGresult *result = db_query_params(db, merge_sql, params, G_N_ELEMENTS(params), error);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        db_array_clear(&columns[i]);
    return result;
}

bool streaks_write(struct db *db, const GPtrArray *results, bool watches_all, bool *has_news,
                   GError **error)
{
    *has_news = false;
    if (results->len == 0)
        return true;
    if (!watches_all) {
        /* min() takes the index, whatever the statistics say. */
        g_autoptr(PGresult) first =
            db_query(db, error, "SELECT min(created_at) FROM hookfleet.webhooks WHERE " ASKS);
        if (!first || !db_get_text(first, 0, 0))
            return first != NULL;
    }
    g_autoptr(GArray) streaks = streaks_of(results);
    if (streaks->len == 0)
        return true;
    g_autoptr(PGresult) merged = merge(db, streaks, watches_all, error);
    *has_news = merged && db_get_bool(merged, 0, 0);
    return merged != NULL;
}

bool streaks_sweep(struct db *db, bool watches_all, GError **error)
{
    return db_execute(db, error,
                      "DELETE FROM hookfleet.streaks WHERE webhook_id IN ("
                      " SELECT webhook_id FROM hookfleet.streaks WHERE NOT EXISTS ("
                      "  SELECT FROM hookfleet.webhooks WHERE id = webhook_id"
                      "  AND deleted_at IS NULL AND ($1 OR " ASKS ")) FOR UPDATE SKIP LOCKED)",
                      db_bool(watches_all));
}
