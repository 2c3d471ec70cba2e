#include "dispatcher/lanes/lanes.h"

#include "dispatcher/lanes/capacity.h"
#include "dispatcher/lanes/lane_state.h"
#include "dispatcher/lanes/parking.h"

#include <string.h>

/* Hanging requests that began together time out together, and replacing thousands at once would
 * stall the loop. So starved lanes take turns, a few milliseconds' worth at a time. */
#define STARVED_BATCH_MS 4

struct lanes {
    struct lanes_options options;
    struct capacity capacity;
    GHashTable *shares;
    GQueue busy;
    GQueue lines[LINES]; /* of shares */
    GSequence *paced;    /* lanes that wait for their rate limit, soonest first */
    bool saturated;
    bool is_flooded;
    int64_t suspect_started_at;
    int64_t starved_turn_at;
};

struct lanes *lanes_new(const struct lanes_options *options)
{
    struct lanes *lanes = g_new(struct lanes, 1);
    *lanes = (struct lanes){.options = *options,
                            .capacity = {.max_sockets = options->max_sockets,
                                         .max_waiting_bytes = options->max_waiting_bytes,
                                         .max_recalled_bytes = options->max_recalled_bytes,
                                         .max_active_bytes = options->max_active_bytes},
                            .shares = g_hash_table_new(g_str_hash, g_str_equal),
                            .paced = g_sequence_new(NULL)};
    return lanes;
}

void lanes_free(struct lanes *lanes)
{
    g_hash_table_unref(lanes->shares);
    g_sequence_free(lanes->paced);
    g_free(lanes);
}

/* The first account in a line that may start a job. Few are passed over: each holds an eighth. */
static struct share *next_share(const struct lanes *lanes, enum line line)
{
    if (!capacity_has_room(&lanes->capacity, LINE_READY) ||
        !capacity_has_room(&lanes->capacity, line))
        return NULL;
    for (const GList *turn = lanes->lines[line].head; turn; turn = turn->next) {
        if (capacity_admits_account(&lanes->capacity, turn->data, line))
            return turn->data;
    }
    return NULL;
}

/* A long request gets a longer turn, but the suspects' half still fills well before such requests
 * end. So the turns spread a wave out, and are not what the line waits for. */
static int64_t starved_turn(const struct lanes *lanes, const struct lane *lane)
{
    double turn = lane->latency * 2 / 3 / capacity_for_suspects(&lanes->capacity);
    return (int64_t)CLAMP(turn, 1, STARVED_BATCH_MS);
}

static void count(struct lanes *lanes, struct lane *lane, const struct usage *change, int sign)
{
    usage_add(&lane->usage, change, sign);
    usage_add(&lane->share->usage, change, sign);
    usage_add(&lanes->capacity.usage, change, sign);
}

/* Counts a job in or out by `sign`, and the lane's sockets as a suspect's or not. */
static void change_active(struct lanes *lanes, struct lane *lane, int sign, size_t weight,
                          int64_t now)
{
    const struct usage *own = &lane->usage;
    count(lanes, lane, &(struct usage){.active = 1, .active_bytes = weight}, sign);
    bool suspect = lane->place.suspect = lane_is_suspect(lane, now);
    struct usage change = {.suspect_active = (suspect ? own->active : 0) - own->suspect_active,
                           .suspect_bytes = (suspect ? own->active_bytes : 0) - own->suspect_bytes};
    if (change.suspect_active || change.suspect_bytes)
        count(lanes, lane, &change, 1);
}

static GQueue *queue_of(const struct job *job)
{
    return job->is_recalled ? &job->lane->recalled : &job->lane->waiting;
}

/* For a job that is in its queue. */
static void count_waiting(struct lanes *lanes, const struct job *job, int sign)
{
    struct usage change = {.recalled_bytes = job->weight};
    if (!job->is_recalled)
        change = (struct usage){.waiting_bytes = job->weight,
                                .waiting_lanes = job->lane->waiting.length == 1};
    count(lanes, job->lane, &change, sign);
}

static void unqueue(struct lanes *lanes, struct job *job)
{
    count_waiting(lanes, job, -1);
    g_queue_unlink(queue_of(job), &job->link);
}

static int pace_compare(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    double a = ((const struct lane *)left)->next_start;
    double b = ((const struct lane *)right)->next_start;
    return (a > b) - (a < b);
}

static void join_line(struct lanes *lanes, struct lane *lane, enum line line)
{
    enum line old = lane->place.line;
    if (old == line)
        return;
    if (old != LINE_NONE)
        share_dequeue(lane->share, old, &lane->place.turn, &lanes->lines[old]);
    lane->place.line = line;
    if (line != LINE_NONE)
        share_enqueue(lane->share, line, &lane->place.turn, &lanes->lines[line]);
}

static bool is_starved(const struct lanes *lanes, const struct lane *lane)
{
    const struct capacity *capacity = &lanes->capacity;
    return lane->place.suspect && !capacity_grants_trial(capacity, lane) &&
           (lanes->lines[LINE_STARVED].head || !capacity_has_room(capacity, LINE_STARVED) ||
            !capacity_admits_account(capacity, lane->share, LINE_STARVED));
}

/* Puts a lane where its state says it belongs. One that waits for a job of its own to finish is in
 * no line. */
static void place(struct lanes *lanes, struct lane *lane, int64_t now)
{
    g_clear_pointer(&lane->place.paced, g_sequence_remove);
    bool can_go = lane_has_waiting(lane) && lane_has_room(lane) &&
                  capacity_admits_lane(&lanes->capacity, lane, now);
    bool is_paced = can_go && lane_pace_wait(lane, now) > 0;
    if (is_paced)
        lane->place.paced = g_sequence_insert_sorted(lanes->paced, lane, pace_compare, NULL);
    join_line(lanes, lane,
              !can_go || is_paced       ? LINE_NONE
              : is_starved(lanes, lane) ? LINE_STARVED
                                        : LINE_READY);

    if (lane->place.busy.data && !lane_has_waiting(lane) && lane->usage.active == 0) {
        g_queue_unlink(&lanes->busy, &lane->place.busy);
        lane->place.busy.data = NULL;
    }
}

/* Parks one job if the lane should not keep all that it has. */
static bool park_one(struct lanes *lanes, struct lane *lane, bool is_new, int64_t now)
{
    const struct capacity *capacity = &lanes->capacity;
    struct surroundings around = {
        .waiting_bytes = capacity->usage.waiting_bytes,
        .waiting_lanes = capacity->usage.waiting_lanes,
        .max_waiting_bytes = capacity->max_waiting_bytes,
        .account_allowance = capacity_allowance(capacity, lane->share),
        .saturated = lanes->saturated,
        .backlog_is_away = capacity->backlog_is_away,
        .suspects_still_for = now - lanes->suspect_started_at,
        .now = now,
    };
    struct job *job = parking_choose(lane, is_new, &around);
    if (!job)
        return false;
    if (parking_is_over_share(lane, &around))
        lane->share->crowded_at = now;
    unqueue(lanes, job);
    lanes->options.park(lanes->options.context, job, lane_wait_cause(lane, now));
    return true;
}

void lanes_set_account(struct lanes *lanes, struct lane *lane, const char *account, int64_t now)
{
    if (lane->share && strcmp(lane->share->account, account) == 0)
        return;
    if (lane->share) {
        join_line(lanes, lane, LINE_NONE);
        usage_add(&lane->share->usage, &lane->usage, -1);
        share_leave(lane->share);
    }
    lane->share = share_join(lanes->shares, account);
    usage_add(&lane->share->usage, &lane->usage, 1);
    place(lanes, lane, now);
}

void lanes_set_limits(struct lanes *lanes, struct lane *lane, struct lane_limits limits,
                      int64_t now)
{
    lane->limits = limits;
    lane->next_start = MIN(lane->next_start, (double)(now + lane_pace_wait(lane, now)));
    place(lanes, lane, now);
}

void lanes_offer(struct lanes *lanes, struct lane *lane, struct job *job, int64_t now)
{
    if (!lane->place.busy.data) {
        lane->place.busy.data = lane;
        g_queue_push_tail_link(&lanes->busy, &lane->place.busy);
        lane->woke_at = lane->progress_at = now;
        lane->place.suspect = lane_is_suspect(lane, now);
    }
    bool was_waiting = lane_has_waiting(lane);
    job->link = (GList){.data = job};
    job->lane = lane;
    job->since = now;
    g_queue_push_tail_link(queue_of(job), &job->link);
    count_waiting(lanes, job, 1);
    if (!job->is_recalled) {
        capacity_note_read(&lanes->capacity, lane->share, job);
        lanes->is_flooded = capacity_is_flooded_by(&lanes->capacity, lane->share);
    }

    if (!was_waiting)
        place(lanes, lane, now);
    if (park_one(lanes, lane, !job->is_recalled, now) && !lane_has_waiting(lane))
        place(lanes, lane, now);
}

/* The lane whose turn it is, if any. */
static struct lane *next_lane(struct lanes *lanes, int64_t now)
{
    for (;;) {
        struct share *starved =
            now >= lanes->starved_turn_at ? next_share(lanes, LINE_STARVED) : NULL;
        struct share *share = starved ? starved : next_share(lanes, LINE_READY);
        if (!share)
            return NULL;
        struct lane *lane = share->lanes[starved ? LINE_STARVED : LINE_READY].head->data;
        /* What was free when it joined the line may be gone. */
        place(lanes, lane, now);
        if (lane->place.line == LINE_READY || (lane->place.line == LINE_STARVED && starved))
            return lane;
    }
}

static struct lane *first_paced(const struct lanes *lanes)
{
    GSequenceIter *first = g_sequence_get_begin_iter(lanes->paced);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

/* Sends the lane, and its account, to the back of their lines. */
static void end_turn(struct lanes *lanes, struct lane *lane, int64_t now)
{
    enum line line = lane->place.line;
    GList *turn = &lane->share->turn[line];
    g_queue_unlink(&lanes->lines[line], turn);
    g_queue_push_tail_link(&lanes->lines[line], turn);
    join_line(lanes, lane, LINE_NONE);
    place(lanes, lane, now);
}

bool lanes_start(struct lanes *lanes, int quota, int64_t now)
{
    struct lane *lane = NULL;
    while ((lane = first_paced(lanes)) && lane_pace_wait(lane, now) == 0)
        place(lanes, lane, now);

    for (; (lane = next_lane(lanes, now)); quota--) {
        if (quota == 0)
            return true;
        if (lane->place.line == LINE_STARVED)
            lanes->starved_turn_at =
                MAX(lanes->starved_turn_at, now - STARVED_BATCH_MS) + starved_turn(lanes, lane);
        struct job *job = lane_next_job(lane);
        unqueue(lanes, job);
        job->since = now;
        lane_note_start(lane, job, now);
        change_active(lanes, lane, 1, job->weight, now);
        if (lane->place.suspect)
            lanes->suspect_started_at = now;
        end_turn(lanes, lane, now);
        lanes->options.start(lanes->options.context, job);
    }
    return false;
}

void lanes_finish(struct lanes *lanes, struct job *job, enum lane_outcome outcome, int64_t now)
{
    struct lane *lane = job->lane;
    lane_note_outcome(lane, outcome, now - job->since, now);
    change_active(lanes, lane, -1, job->weight, now);
    place(lanes, lane, now);
    if (outcome == LANE_NOT_TRIED)
        lanes->options.park(lanes->options.context, job, WAIT_FAULT);
}

void lanes_review(struct lanes *lanes, struct lanes_news news, int64_t now)
{
    lanes->saturated = news.saturated;
    lanes->capacity.accounts = news.accounts;
    lanes->capacity.backlog_is_away = news.backlog_is_away;
    for (GList *link = lanes->busy.head, *next = NULL; link; link = next) {
        next = link->next;
        struct lane *lane = link->data;
        change_active(lanes, lane, 0, 0, now);
        while (lane_has_waiting(lane) && park_one(lanes, lane, false, now))
            continue;
        if (!lane->place.paced || !lane_has_waiting(lane))
            place(lanes, lane, now);
    }
}

bool lanes_want_work(const struct lanes *lanes)
{
    for (const GList *turn = lanes->lines[LINE_READY].head; turn; turn = turn->next) {
        if (capacity_waits_for(&lanes->capacity, turn->data))
            return false;
    }
    return lanes->capacity.usage.waiting_bytes < lanes->capacity.max_waiting_bytes;
}

bool lanes_are_flooded(const struct lanes *lanes)
{
    return lanes->is_flooded;
}

size_t lanes_begin_recall(struct lanes *lanes)
{
    struct capacity *capacity = &lanes->capacity;
    capacity->recall++;
    capacity->promised = 0;
    return capacity->max_recalled_bytes -
           MIN(capacity->usage.recalled_bytes, capacity->max_recalled_bytes);
}

int lanes_grant_recall(struct lanes *lanes, const struct lane *lane, int count, size_t weight,
                       int64_t now)
{
    return capacity_promise(&lanes->capacity, lane, count, weight, now);
}

bool lanes_welcome_newcomers(const struct lanes *lanes)
{
    return !lanes->lines[LINE_STARVED].head && capacity_is_calm(&lanes->capacity);
}

int64_t lanes_next_wake(const struct lanes *lanes, int64_t now)
{
    const struct lane *paced = first_paced(lanes);
    int64_t longest = next_share(lanes, LINE_STARVED) ? STARVED_BATCH_MS : LANES_REVIEW_MS;
    if (paced)
        return MIN(lane_pace_wait(paced, now), longest);
    return lanes->busy.head ? longest : -1;
}

static void withdraw_from(struct lanes *lanes, const GQueue *queue, bool (*wanted)(struct job *job),
                          void (*take)(void *context, struct job *job))
{
    for (GList *each = queue->head, *after = NULL; each; each = after) {
        after = each->next;
        struct job *job = each->data;
        if (wanted(job)) {
            unqueue(lanes, job);
            take(lanes->options.context, job);
        }
    }
}

void lanes_withdraw(struct lanes *lanes, bool (*wanted)(struct job *job),
                    void (*take)(void *context, struct job *job), int64_t now)
{
    for (GList *link = lanes->busy.head, *next = NULL; link; link = next) {
        next = link->next;
        struct lane *lane = link->data;
        withdraw_from(lanes, &lane->waiting, wanted, take);
        withdraw_from(lanes, &lane->recalled, wanted, take);
        place(lanes, lane, now);
    }
}

const GQueue *lanes_busy(const struct lanes *lanes)
{
    return &lanes->busy;
}

const struct usage *lanes_load(const struct lanes *lanes)
{
    return &lanes->capacity.usage;
}
