/* Counts and latency over time. Nothing is counted as deliveries are recorded, so this reads a
 * bounded number of the newest. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/query.h"
#include "api/store/history.h"
#include "api/store/webhooks.h"
#include "common/db/array.h"

#define MOST_BUCKETS 200
#define MOST_BUCKET_SECONDS (366 * 86400)
#define MOST_COUNTED 1000000 /* of each status */
#define LATENCY_SAMPLE 100   /* deliveries in each bucket */

/* Buckets of equal width, aligned to the epoch, that cover the range asked for. */
struct timeline {
    int64_t start;
    int64_t width;
    int count;
};

static int count_buckets(int64_t since, int64_t until, int64_t width)
{
    int64_t count = (until + width - 1) / width - since / width;
    return (int)MIN(count, MOST_BUCKETS + 1);
}

/* The finest round width that gives a chart about a hundred bars at most. */
static int choose_seconds(int64_t since, int64_t until)
{
    static const int widths[] = {1, 10, 60, 300, 900, 3600, 6 * 3600, 86400, 7 * 86400};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        if (count_buckets(since, until, widths[i] * SECOND_MS) <= MOST_BUCKETS / 2)
            return widths[i];
    }
    return MOST_BUCKET_SECONDS;
}

static bool read_timeline(const struct call *call, struct timeline *timeline, GError **error)
{
    const int64_t now = clock_now();
    int64_t until = now + 1;
    if (!query_time(call, "until", &until, error))
        return false;
    int64_t since = until - DAY_MS;
    if (!query_time(call, "since", &since, error))
        return false;
    if (since <= MOST_BUCKET_SECONDS * SECOND_MS || since >= until)
        return refuse_field(error, "since", "must be after 1971 and before until");
    if (until > now + MOST_BUCKET_SECONDS * SECOND_MS)
        return refuse_field(error, "until", "is more than a year from now");

    int seconds = choose_seconds(since, until);
    if (!query_int(call, "bucketSeconds", 1, MOST_BUCKET_SECONDS, &seconds, error))
        return false;
    int64_t width = seconds * SECOND_MS;
    *timeline = (struct timeline){since / width * width, width, count_buckets(since, until, width)};
    return timeline->count <= MOST_BUCKETS ||
           refuse_field(error, "bucketSeconds", "would make more than %d buckets", MOST_BUCKETS);
}

/* $2 holds the buckets' edges. As in store/history.c, ANY(ARRAY[...]) picks the index. */
static const char counts_sql[] =
    "SELECT width_bucket(id, $2::uuid[]) - 1, lower(wanted::text), count(*)"
    " FROM unnest(enum_range(NULL::hookfleet.status)) wanted, LATERAL ("
    "  SELECT id FROM hookfleet.deliveries"
    "  WHERE webhook_id = ANY(ARRAY[$1::uuid]) AND status = wanted"
    "  AND id > ($2::uuid[])[1] AND id < ($2::uuid[])[cardinality($2::uuid[])]"
    "  ORDER BY webhook_id DESC, id DESC LIMIT $3) d"
    " GROUP BY 1, wanted";

#define SPREAD_OF(column) \
    " percentile_disc(0.5) WITHIN GROUP (ORDER BY " column ")," \
    " percentile_disc(0.95) WITHIN GROUP (ORDER BY " column "), max(" column ")"

/* A delivery's id has the time of its event. A crash can repeat the first attempt. */
static const char latency_sql[] = "SELECT bucket - 1," SPREAD_OF("duration_ms") "," SPREAD_OF(
    "delay_ms") " FROM generate_series(1, cardinality($2::uuid[]) - 1) bucket, LATERAL ("
                "  SELECT id FROM unnest(enum_range(NULL::hookfleet.status)) wanted, LATERAL ("
                "   SELECT id FROM hookfleet.deliveries"
                "   WHERE webhook_id = ANY(ARRAY[$1::uuid]) AND status = wanted"
                "   AND id > ($2::uuid[])[bucket] AND id < ($2::uuid[])[bucket + 1]"
                "   ORDER BY webhook_id DESC, id DESC LIMIT $3) newest"
                "  ORDER BY id DESC LIMIT $3) d, LATERAL ("
                "  SELECT duration_ms, CASE WHEN row_number() OVER (ORDER BY started_at) = 1 THEN greatest("
                "   round(1000 * extract(epoch FROM started_at - hookfleet.id_time(d.id))), 0) END AS delay_ms"
                "  FROM hookfleet.attempts WHERE delivery_id = d.id OFFSET 0) a"
                " GROUP BY bucket";

static PGresult *query_buckets(struct call *call, const char *sql, const struct uuid *webhook,
                               const struct timeline *timeline, int limit, GError **error)
{
    struct db_array edges;
    db_array_init(&edges, DB_UUID);
    for (int i = 0; i <= timeline->count; i++) {
        struct uuid edge = uuid_floor(timeline->start + i * timeline->width);
        db_array_add(&edges, span_of(&edge, sizeof edge));
    }
    PGresult *rows =
        db_query(call->db, error, sql, db_uuid(webhook), db_array_param(&edges), db_int(limit));
    db_array_clear(&edges);
    return rows;
}

static json_object *with_zero_counts(json_object *object)
{
    json_set_int(object, "delivered", 0);
    json_set_int(object, "pending", 0);
    json_set_int(object, "failed", 0);
    json_set_int(object, "skipped", 0);
    return object;
}

static json_object *show_timeline(json_object *answer, const struct timeline *timeline)
{
    json_set_time(answer, "since", timeline->start);
    json_set_time(answer, "until", timeline->start + timeline->count * timeline->width);
    json_set_int(answer, "bucketSeconds", timeline->width / SECOND_MS);
    json_object *buckets = json_object_new_array();
    json_object_object_add(answer, "buckets", buckets);
    for (int i = 0; i < timeline->count; i++) {
        json_object *bucket = page_add_item(buckets);
        json_set_time(bucket, "start", timeline->start + i * timeline->width);
        json_object_object_add(with_zero_counts(bucket), "latencyMs", NULL);
        json_object_object_add(bucket, "firstAttemptDelayMs", NULL);
    }
    return buckets;
}

static void show_counts(json_object *answer, json_object *buckets, const PGresult *counts)
{
    json_object *totals = with_zero_counts(json_object_new_object());
    bool truncated = false;
    for (int row = 0; row < PQntuples(counts); row++) {
        const char *status = db_get_text(counts, row, 1);
        int64_t count = db_get_int(counts, row, 2);
        int64_t total = json_object_get_int64(json_object_object_get(totals, status)) + count;
        json_set_int(json_object_array_get_idx(buckets, db_get_int(counts, row, 0)), status, count);
        json_set_int(totals, status, total);
        truncated |= total == MOST_COUNTED;
    }
    json_object_object_add(answer, "totals", totals);
    json_set_bool(answer, "truncated", truncated);
}

static json_object *show_spread(const PGresult *rows, int row, int first_column)
{
    json_object *spread = json_object_new_object();
    json_set_int(spread, "p50", db_get_int(rows, row, first_column));
    json_set_int(spread, "p95", db_get_int(rows, row, first_column + 1));
    json_set_int(spread, "max", db_get_int(rows, row, first_column + 2));
    return spread;
}

static void show_latencies(json_object *buckets, const PGresult *latencies)
{
    for (int row = 0; row < PQntuples(latencies); row++) {
        json_object *bucket = json_object_array_get_idx(buckets, db_get_int(latencies, row, 0));
        json_object_object_add(bucket, "latencyMs", show_spread(latencies, row, 1));
        json_object_object_add(bucket, "firstAttemptDelayMs", show_spread(latencies, row, 4));
    }
}

bool stats_read(struct call *call, GError **error)
{
    struct webhook_state webhook;
    struct timeline timeline;
    if (!webhook_find_state(call, UNLOCKED, &webhook, error) ||
        !read_timeline(call, &timeline, error) || !history_show_progress(call, error) ||
        !history_prefer_indexes(call->db, error))
        return false;
    g_autoptr(PGresult) counts =
        query_buckets(call, counts_sql, &webhook.id, &timeline, MOST_COUNTED, error);
    g_autoptr(PGresult) latencies =
        counts ? query_buckets(call, latency_sql, &webhook.id, &timeline, LATENCY_SAMPLE, error)
               : NULL;
    if (!latencies)
        return false;
    json_object *buckets = show_timeline(call->answer, &timeline);
    show_counts(call->answer, buckets, counts);
    show_latencies(buckets, latencies);
    return true;
}
