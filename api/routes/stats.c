/* GET /v1/webhooks/{id}/stats: counts and latency over time, of what the list would hold. */
#include "api/routes/routes.h"

#include "api/filters.h"
#include "api/page.h"
#include "api/store/tallies.h"
#include "api/store/webhooks.h"

#define MOST_BUCKETS 200
#define MOST_BUCKET_SECONDS (366 * 86400)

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
    *timeline = (struct timeline){since, until, since / width * width, width,
                                  count_buckets(since, until, width)};
    return timeline->count <= MOST_BUCKETS ||
           refuse_field(error, "bucketSeconds", "would make more than %d buckets", MOST_BUCKETS);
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
    json_set_time(answer, "since", timeline->since);
    json_set_time(answer, "until", timeline->until);
    json_set_int(answer, "bucketSeconds", timeline->width / SECOND_MS);
    json_object *buckets = json_object_new_array();
    json_object_object_add(answer, "buckets", buckets);
    for (int i = 0; i < timeline->count; i++) {
        json_object *bucket = page_add_item(buckets);
        json_set_time(bucket, "start", timeline->start + i * timeline->width);
        json_object_object_add(with_zero_counts(bucket), "latencyMs", NULL);
        json_object_object_add(bucket, "firstAttemptDelayMs", NULL);
    }
    json_object_object_add(answer, "totals", with_zero_counts(json_object_new_object()));
    return buckets;
}

/* `object` itself or, with a name, that member of it. */
static void add_count(json_object *object, const char *name, const PGresult *counts, int row)
{
    json_object *target = name ? json_object_object_get(object, name) : object;
    const char *status = db_get_text(counts, row, TALLY_STATUS);
    json_set_int(target, status,
                 json_object_get_int64(json_object_object_get(target, status)) +
                     db_get_int(counts, row, TALLY_COUNT));
}

static void show_counts(json_object *answer, const char *name, const PGresult *counts)
{
    json_object *buckets = json_object_object_get(answer, "buckets");
    for (int row = 0; row < PQntuples(counts); row++) {
        add_count(json_object_array_get_idx(buckets, db_get_int(counts, row, TALLY_BUCKET)), name,
                  counts, row);
        add_count(json_object_object_get(answer, "totals"), name, counts, row);
    }
}

static void add_none_recovered(json_object *counts)
{
    json_object *recovered = json_object_new_object();
    json_set_int(recovered, "failed", 0);
    json_set_int(recovered, "skipped", 0);
    json_object_object_add(counts, "recovered", recovered);
}

static bool show_recovered(struct call *call, const struct search *search,
                           const struct timeline *timeline, GError **error)
{
    bool truncated = false;
    g_autoptr(PGresult) counts =
        tallies_count_recovered(call->db, search, timeline, &truncated, error);
    if (!counts)
        return false;
    json_object *buckets = json_object_object_get(call->answer, "buckets");
    for (int i = 0; i < timeline->count; i++)
        add_none_recovered(json_object_array_get_idx(buckets, i));
    add_none_recovered(json_object_object_get(call->answer, "totals"));
    show_counts(call->answer, "recovered", counts);
    json_set_bool(call->answer, "recoveredTruncated", truncated);
    return true;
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
    struct filter_texts texts;
    struct search search = {0};
    bool with_resolution = false;
    if (!webhook_find_state(call, UNLOCKED, &webhook, error) ||
        !read_timeline(call, &timeline, error) || !filters_of_query(call, &texts, &search, error) ||
        !query_includes(call, "resolution", &with_resolution, error) ||
        !history_show_progress(call, error))
        return false;
    search.webhook = webhook.id;
    bool truncated = false;
    g_autoptr(PGresult) counts = tallies_count(call->db, &search, &timeline, &truncated, error);
    g_autoptr(PGresult) latencies =
        counts ? tallies_time(call->db, &search, &timeline, error) : NULL;
    if (!latencies)
        return false;
    show_latencies(show_timeline(call->answer, &timeline), latencies);
    show_counts(call->answer, NULL, counts);
    json_set_bool(call->answer, "truncated", truncated);
    return !with_resolution || show_recovered(call, &search, &timeline, error);
}
