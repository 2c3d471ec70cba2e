#include "api/store/tallies.h"

#include "api/store/same_event.h"
#include "common/db/array.h"

#define MOST_COUNTED 1000000  /* of each status, which takes only an index */
#define MOST_OF_A_TYPE 100000 /* which takes their rows */
#define MOST_JUDGED 5000      /* which takes a look-up for each, in every day of history */
#define SAMPLE 100            /* deliveries in each bucket */

/* The parameters are those of history_matching_sql() and same_event.h, and $10 holds the buckets'
 * edges. A statement must name even those that it has no use for. */
#define WITH_PARAMETERS "WITH unused AS (SELECT $2::text[], $3::uuid, $7::int)"
#define GROUPED "SELECT width_bucket(id, $10::uuid[]) - 1, lower(status::text),"

#define SPREAD_OF(column) \
    " percentile_disc(0.5) WITHIN GROUP (ORDER BY " column ")," \
    " percentile_disc(0.95) WITHIN GROUP (ORDER BY " column "), max(" column ")"

/* The last column of a count has how many were examined. */
enum {
    TALLY_EXAMINED = TALLY_COUNT + 1
};

struct tally {
    struct search search;
    const struct timeline *timeline;
    const char *settling; /* the statuses that settle an event, as an array for SQL */
    int limit;
};

static struct tally tally_of(const struct search *search, const struct timeline *timeline,
                             bool only_resendable)
{
    struct tally tally = {.search = *search, .timeline = timeline};
    if (only_resendable)
        tally.search.statuses &= IS_RESENDABLE;
    return tally;
}

static PGresult *run(struct db *db, const char *sql, const struct tally *tally, GError **error)
{
    const struct search *search = &tally->search;
    const struct timeline *timeline = tally->timeline;
    if (!history_prefer_indexes(db, error))
        return NULL;
    struct db_array edges;
    db_array_init(&edges, DB_UUID);
    for (int i = 0; i <= timeline->count; i++) {
        struct uuid edge = uuid_floor(timeline->start + i * timeline->width);
        db_array_add(&edges, span_of(&edge, sizeof edge));
    }
    g_autofree char *statuses = history_status_array(search->statuses);
    struct uuid never = uuid_floor(INT64_MAX);
    struct uuid after = uuid_floor(timeline->since);
    struct uuid before = uuid_floor(timeline->until);
    PGresult *rows =
        db_query(db, error, sql, db_uuid(&search->webhook), db_text(tally->settling),
                 db_uuid(&never), db_text(statuses), db_uuid(&after), db_uuid(&before),
                 db_int(tally->limit), db_text(search->event.one), db_text(search->event_type),
                 db_array_param(&edges), db_text(search->event.other));
    db_array_clear(&edges);
    return rows;
}

static PGresult *run_count(struct db *db, const char *sql, const struct tally *tally,
                           bool *truncated, GError **error)
{
    PGresult *rows = run(db, sql, tally, error);
    for (int row = 0; row < PQntuples(rows); row++)
        *truncated |= db_get_int(rows, row, TALLY_EXAMINED) >= tally->limit;
    return rows;
}

/* Counts those whose event is settled, or those whose event is not. */
static PGresult *count_judged(struct db *db, struct tally *tally, bool settled, bool *truncated,
                              GError **error)
{
    g_autofree char *matching = history_matching_sql(&tally->search, "true", "DESC");
    g_autofree char *sql = g_strdup_printf(
        "WITH found AS (%s ORDER BY id DESC LIMIT $7)" AS_CANDIDATES GROUPED
        " count(*) FILTER (WHERE is_settled = %s), (sum(count(*)) OVER ())::bigint"
        " FROM (SELECT id, status," IS_SETTLED " AS is_settled FROM candidates d OFFSET 0) judged"
        " GROUP BY 1, status",
        matching, settled ? "true" : "false");
    tally->limit = MOST_JUDGED;
    return run_count(db, sql, tally, truncated, error);
}

PGresult *tallies_count(struct db *db, const struct search *search, const struct timeline *timeline,
                        bool *truncated, GError **error)
{
    struct tally tally = tally_of(search, timeline, search->unresolved);
    if (search->unresolved) {
        tally.settling = "{PENDING,DELIVERED}";
        return count_judged(db, &tally, false, truncated, error);
    }
    g_autofree char *matching = history_matching_sql(search, "true", "DESC");
    g_autofree char *sql =
        g_strdup_printf(WITH_PARAMETERS GROUPED " count(*), (sum(count(*)) OVER (%s))::bigint"
                                                " FROM (%s %s) d GROUP BY 1, status",
                        search->event_type ? "" : "PARTITION BY status", matching,
                        search->event_type ? "ORDER BY id DESC LIMIT $7" : "");
    tally.limit = search->event_type ? MOST_OF_A_TYPE : MOST_COUNTED;
    return run_count(db, sql, &tally, truncated, error);
}

PGresult *tallies_count_recovered(struct db *db, const struct search *search,
                                  const struct timeline *timeline, bool *truncated, GError **error)
{
    struct tally tally = tally_of(search, timeline, true);
    tally.settling = "{DELIVERED}";
    if (search->unresolved) /* then none has been recovered */
        tally.search.statuses = 0;
    return count_judged(db, &tally, true, truncated, error);
}

/* Behind a backlog it is a bucket's oldest deliveries that have been tried, so both of its ends are
 * sampled. A delivery's id has the time of its event. A crash can repeat the first attempt. */
PGresult *tallies_time(struct db *db, const struct search *search, const struct timeline *timeline,
                       GError **error)
{
    static const char in_bucket[] = "id > ($10::uuid[])[bucket] AND id < ($10::uuid[])[bucket + 1]";
    struct tally tally = tally_of(search, timeline, search->unresolved);
    g_autofree char *newest = history_matching_sql(&tally.search, in_bucket, "DESC");
    g_autofree char *oldest = history_matching_sql(&tally.search, in_bucket, "ASC");
    g_autofree char *sql = g_strdup_printf(
        WITH_PARAMETERS
        "SELECT bucket - 1, %s, %s"
        " FROM generate_series(1, cardinality($10::uuid[]) - 1) bucket, LATERAL ("
        "  SELECT id FROM (SELECT id, attempt_count FROM (%s) newest"
        "   UNION SELECT id, attempt_count FROM (%s) oldest) sample"
        "  ORDER BY attempt_count > 0 DESC, id DESC LIMIT $7) d, LATERAL ("
        "  SELECT duration_ms, CASE WHEN row_number() OVER (ORDER BY started_at) = 1 THEN greatest("
        "   round(1000 * extract(epoch FROM started_at - hookfleet.id_time(d.id))), 0) END AS delay"
        "  FROM hookfleet.attempts WHERE delivery_id = d.id OFFSET 0) a"
        " GROUP BY bucket",
        SPREAD_OF("duration_ms"), SPREAD_OF("delay"), newest, oldest);
    tally.limit = SAMPLE;
    /* The planner takes a bucket for so small that it would read every webhook's rows, and sort. */
    if (!db_script(db, "SET LOCAL enable_sort = off", error))
        return NULL;
    g_autoptr(PGresult) rows = run(db, sql, &tally, error);
    return rows && db_script(db, "SET LOCAL enable_sort TO DEFAULT", error) ? g_steal_pointer(&rows)
                                                                            : NULL;
}
