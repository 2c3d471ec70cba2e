#include "tests/unit/dispatcher/lanes/world.h"

#include "common/rules/names.h"
#include "tests/unit/dispatcher/backlog/tables.h"
#include "tests/unit/unit.h"

#define READS_PER_MS 100
#define LATE_MS 250
#define MEBIBYTE ((size_t)1024 * 1024)

struct parcel {
    struct job job;
    int64_t emitted_at;
    int64_t number;
    struct row *row; /* if it is from the backlog */
    unsigned attempts;
    struct site *site;
    bool is_started;
    enum lane_outcome outcome;
    int64_t at; /* when it finishes, or else reaches the topic */
};

static int by_time(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    int64_t a = ((const struct parcel *)left)->at;
    int64_t b = ((const struct parcel *)right)->at;
    return (a > b) - (a < b);
}

static void plan(struct world *world, struct parcel *parcel, bool is_started, int64_t at)
{
    parcel->is_started = is_started;
    parcel->at = at;
    g_sequence_insert_sorted(world->agenda, parcel, by_time, NULL);
}

static void send_through_topics(struct world *world, struct parcel *parcel, int64_t wait)
{
    const struct retry_schedule *schedule = world->schedule;
    int64_t due_at = world->now + wait;
    int64_t at = world->now;
    while (at < due_at) {
        int64_t delay = schedule->hops[retry_next_hop(schedule, due_at - at)].delay;
        at = retry_hop_end(schedule, at, delay, due_at) + 5;
    }
    plan(world, parcel, false, at);
}

static void check_rate(struct site *site, int64_t now)
{
    guint limit = (guint)MAX(site->lane->limits.rate, 1);
    g_array_append_val(site->starts, now);
    if (site->starts->len > limit)
        assert_true(now - g_array_index(site->starts, int64_t, site->starts->len - 1 - limit) >=
                    SECOND_MS);
}

static void on_start(void *context, struct job *job)
{
    struct world *world = context;
    struct parcel *parcel = (struct parcel *)job;
    struct site *site = parcel->site;
    assert_false(site->lane->limits.paused);
    assert_true(site->lane->usage.active <= site->lane->limits.max_concurrency);
    assert_true(lanes_load(world->lanes)->active <= world->options.max_sockets);
    if (site->lane->limits.rate > 0)
        check_rate(site, world->now);
    site->most_active = MAX(site->most_active, site->lane->usage.active);
    if (parcel->attempts++ == 0) {
        site->longest_delay = MAX(site->longest_delay, world->now - parcel->emitted_at);
        site->delayed += world->now - parcel->emitted_at > 5;
    }

    bool hangs = site->latency == HANGS;
    bool fails = g_rand_double(world->random) < site->failure_share;
    parcel->outcome = hangs ? LANE_OVERLOADED : fails ? LANE_FAILED : LANE_SUCCEEDED;
    double jitter = g_rand_double_range(world->random, 0.8, 1.2);
    plan(world, parcel, true,
         world->now + (hangs ? TIMEOUT_MS : MAX((int64_t)(jitter * (double)site->latency), 1)));
}

static void on_park(void *context, struct job *job, enum wait_cause cause G_GNUC_UNUSED)
{
    struct world *world = context;
    struct parcel *parcel = (struct parcel *)job;
    if (parcel->row) {
        row_give_back(g_steal_pointer(&parcel->row));
        return;
    }
    parcel->site->parkings++;
    world->parkings++;
    struct row_key key = {numbered_id(parcel->number), parcel->attempts};
    assert_true(tables_insert(world->tables, parcel->site->id, key, world->now,
                              span_of(parcel, job->weight)));
}

static struct partition *partition_of(void *world, const struct uuid *webhook G_GNUC_UNUSED)
{
    return ((struct world *)world)->partition;
}

static struct lane *lane_of(void *world, const struct uuid *webhook)
{
    return ((struct site *)((struct world *)world)->sites->pdata[id_number(webhook)])->lane;
}

static void take_row(void *context, struct row *row, struct span record, bool has_expired)
{
    struct world *world = context;
    struct parcel *parcel = (struct parcel *)record.data;
    if (has_expired) {
        parcel->site->expired++;
        row_release(row);
        g_hash_table_remove(world->parcels, parcel);
        return;
    }
    parcel->row = row;
    parcel->job.is_recalled = true;
    lanes_offer(world->lanes, parcel->site->lane, &parcel->job, world->now);
}

static void make_round(struct world *world)
{
    struct moment now = {world->now, world->now};
    struct round round;
    round_init(&round);
    if (drain_plan(world->drain, &round, now)) {
        world->rounds++;
        tables_run(world->tables, &round, &world->snapshot);
        drain_succeed(world->drain, &round, now);
    }
    round_clear(&round);
    world->drained_at = world->now;
}

static void finish(struct world *world, struct parcel *parcel)
{
    lanes_finish(world->lanes, &parcel->job, parcel->outcome, world->now);
    g_clear_pointer(&parcel->row, row_release);
    struct retry_outcome outcome = {.number = parcel->attempts,
                                    .http_status = parcel->outcome == LANE_SUCCEEDED ? 200 : 500};
    struct retry_decision decision =
        retry_decide(world->schedule, &(struct retry_rules){0}, &outcome);
    if (decision.status == STATUS(PENDING)) {
        send_through_topics(world, parcel, decision.wait);
        return;
    }
    parcel->site->delivered += decision.status == STATUS(DELIVERED);
    parcel->site->failed += decision.status == STATUS(FAILED);
    g_hash_table_remove(world->parcels, parcel);
}

static struct parcel *first_planned(const struct world *world)
{
    GSequenceIter *first = g_sequence_get_begin_iter(world->agenda);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void read_topic(struct world *world)
{
    if (!lanes_want_work(world->lanes))
        return;
    for (int reads = 0; reads < READS_PER_MS && world->topic.head &&
                        lanes_load(world->lanes)->waiting_bytes < world->options.max_waiting_bytes;
         reads++) {
        struct parcel *parcel = g_queue_pop_head(&world->topic);
        parcel->job.is_recalled = false;
        parcel->job.is_late = world->now - parcel->at > LATE_MS;
        lanes_offer(world->lanes, parcel->site->lane, &parcel->job, world->now);
    }
}

static int64_t next_round(const struct world *world)
{
    if (world->backlog_is_away || (tables_rows(world->tables) == 0 && drain_is_idle(world->drain)))
        return INT64_MAX;
    return world->drained_at + MAX(DRAIN_TICK_MS, world->review_every);
}

/* Does what is due now, and returns when there is next something to do. */
static int64_t step(struct world *world)
{
    struct parcel *parcel = NULL;
    while ((parcel = first_planned(world)) && parcel->at <= world->now) {
        g_sequence_remove(g_sequence_get_begin_iter(world->agenda));
        if (parcel->is_started)
            finish(world, parcel);
        else
            g_queue_push_tail(&world->topic, parcel);
    }
    if (world->now - world->reviewed_at >= world->review_every) {
        struct lanes_news news = {.accounts = g_hash_table_size(world->accounts),
                                  .backlog_is_away = world->backlog_is_away};
        lanes_review(world->lanes, news, world->now);
        world->reviewed_at = world->now;
    }
    if (world->now >= next_round(world))
        make_round(world);
    lanes_start(world->lanes, INT_MAX, world->now);
    read_topic(world);
    lanes_start(world->lanes, INT_MAX, world->now);

    const struct usage *load = lanes_load(world->lanes);
    world->most_suspect_active = MAX(world->most_suspect_active, load->suspect_active);
    world->most_waiting_bytes = MAX(world->most_waiting_bytes, load->waiting_bytes);
    if (world->topic.head && lanes_want_work(world->lanes))
        return world->now + 1;
    int64_t wake = lanes_next_wake(world->lanes, world->now);
    wake = wake == LANES_REVIEW_MS ? world->review_every : wake;
    parcel = first_planned(world);
    int64_t next = MIN(parcel ? parcel->at : INT64_MAX, MAX(next_round(world), world->now + 1));
    return MIN(next, wake < 0 ? INT64_MAX : world->now + MAX(wake, 1));
}

void world_run(struct world *world, int64_t duration)
{
    for (int64_t end = world->now + duration; world->now < end;) {
        int64_t next = step(world);
        world->now = MIN(next, end);
    }
}

int64_t world_finish(struct world *world)
{
    int64_t started_at = world->now;
    for (int64_t next; (next = step(world)) != INT64_MAX; world->now = next)
        assert_true(world->now - started_at < 30 * DAY_MS);
    for (guint i = 0; i < world->sites->len; i++) {
        const struct site *site = world->sites->pdata[i];
        assert_int_equal(site->delivered + site->failed + site->expired, site->emitted);
    }
    const struct usage *load = lanes_load(world->lanes);
    assert_true(!load->active && !load->suspect_active && !load->active_bytes &&
                !load->suspect_bytes && !load->waiting_bytes && !load->waiting_lanes &&
                !load->recalled_bytes);
    assert_int_equal(world->partition->tickets, 0);
    return world->now - started_at;
}

void world_emit(struct world *world, struct site *site, int64_t count)
{
    site->emitted += count;
    while (count-- > 0) {
        struct parcel *parcel = g_new(struct parcel, 1);
        *parcel = (struct parcel){.job.weight = site->weight,
                                  .emitted_at = world->now,
                                  .number = ++world->serial,
                                  .site = site,
                                  .at = world->now};
        g_hash_table_add(world->parcels, parcel);
        g_queue_push_tail(&world->topic, parcel);
    }
}

void world_set_account(struct world *world, struct site *site, const char *account)
{
    g_hash_table_add(world->accounts, g_strdup(account));
    lanes_set_account(world->lanes, site->lane, account, world->now);
}

struct site *world_add_site(struct world *world, int64_t latency, struct lane_limits limits)
{
    struct site *site = g_new(struct site, 1);
    *site = (struct site){.latency = latency,
                          .weight = 1600,
                          .lane = lane_new(site),
                          .id = numbered_id(world->sites->len),
                          .starts = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    world_set_account(world, site, "first");
    lanes_set_limits(world->lanes, site->lane, limits, world->now);
    g_ptr_array_add(world->sites, site);
    return site;
}

static void site_free(void *context)
{
    struct site *site = context;
    lane_free(site->lane);
    g_array_unref(site->starts);
    g_free(site);
}

struct world *world_new(guint32 seed, int max_sockets)
{
    struct world *world = g_new(struct world, 1);
    *world = (struct world){
        .now = 10 * DAY_MS,
        .review_every = LANES_REVIEW_MS,
        .random = g_rand_new_with_seed(seed),
        .options = {max_sockets, 32 * MEBIBYTE, 12 * MEBIBYTE, 48 * MEBIBYTE, on_start, on_park,
                    world},
        .schedule = retry_schedule_parse("10s,1m,10m,1h,6h", NULL),
        .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .parcels = g_hash_table_new_full(NULL, NULL, g_free, NULL),
        .sites = g_ptr_array_new_with_free_func(site_free),
        .agenda = g_sequence_new(NULL),
        .partition = partition_new("deliveries", 0, checkpoint_decode(0, (struct span){0}),
                                   (struct landmark){0}),
        .tables = tables_new(),
    };
    world->lanes = lanes_new(&world->options);
    world->drain =
        drain_new(&(struct drain_host){world->lanes, partition_of, lane_of, take_row, world});
    return world;
}

void world_free(struct world *world)
{
    drain_free(world->drain);
    tables_free(world->tables);
    partition_unref(world->partition);
    g_sequence_free(world->agenda);
    g_queue_clear(&world->topic);
    g_ptr_array_unref(world->sites);
    lanes_free(world->lanes);
    g_hash_table_unref(world->parcels);
    g_hash_table_unref(world->accounts);
    g_free(world->schedule);
    g_rand_free(world->random);
    g_free(world);
}
