#include "dispatcher/lanes/lanes.h"

#include "dispatcher/lanes/deferral.h"

/* An unproven lane may try one job of up to this weight outside the suspects' share. */
#define TRIAL_BYTES ((size_t)32 * 1024)

/* Hanging requests that began together time out together, and replacing thousands at once would
 * stall the loop. So starved lanes take turns, a few milliseconds' worth at a time. */
#define STARVED_BATCH_MS 4

struct lanes {
    struct lanes_options options;
    struct lanes_load load;
    GQueue busy;
    GQueue ready;     /* can start a job as soon as the process can */
    GQueue starved;   /* suspects that wait for room in their share */
    GSequence *paced; /* wait for their rate limit, soonest first */
    bool saturated;
    int unanswered_lanes; /* at the last review */
    int64_t suspect_started_at;
    int64_t starved_turn_at;
};

struct lanes *lanes_new(const struct lanes_options *options)
{
    struct lanes *lanes = g_new(struct lanes, 1);
    *lanes = (struct lanes){.options = *options, .paced = g_sequence_new(NULL)};
    return lanes;
}

void lanes_free(struct lanes *lanes)
{
    g_sequence_free(lanes->paced);
    g_free(lanes);
}

static int free_sockets(const struct lanes *lanes)
{
    return lanes->options.max_sockets - lanes->load.active;
}

static bool process_has_room(const struct lanes *lanes)
{
    return free_sockets(lanes) > 0 && lanes->load.active_bytes < lanes->options.max_active_bytes;
}

static int suspects_share(const struct lanes *lanes)
{
    return MAX(lanes->options.max_sockets / 2, 1);
}

static bool suspects_have_room(const struct lanes *lanes)
{
    return lanes->load.suspect_active < suspects_share(lanes) &&
           lanes->load.suspect_bytes < lanes->options.max_active_bytes / 2;
}

static bool starved_can_go(const struct lanes *lanes)
{
    return lanes->starved.head && suspects_have_room(lanes) && process_has_room(lanes);
}

/* A long request gets a longer turn, but the share still fills well before such requests end. So
 * the turns spread a wave out, and are not what the line waits for. */
static int64_t starved_turn(const struct lanes *lanes, const struct lane *lane)
{
    double turn = lane->latency * 2 / 3 / suspects_share(lanes);
    return (int64_t)CLAMP(turn, 1, STARVED_BATCH_MS);
}

static int reserve(const struct lanes *lanes)
{
    return lanes->options.max_sockets / 4;
}

/* Many sound lanes can begin to hang at once. The reserve keeps them from taking every socket
 * before they are found out. */
static bool is_within_share(const struct lanes *lanes, const struct lane *lane, int64_t now)
{
    int spare = free_sockets(lanes) - (lane_is_moving(lane, now) ? 0 : reserve(lanes));
    return lane->active == 0 ||
           (lane->active < spare &&
            lane->active_bytes + lanes->load.active_bytes < lanes->options.max_active_bytes);
}

/* Without this, hanging endpoints would keep new ones from ever proving themselves. */
static bool may_have_trial(const struct lanes *lanes, const struct lane *lane)
{
    return lane->record == LANE_UNPROVEN && lane->active == 0 &&
           ((const struct job *)lane->waiting.head->data)->weight <= TRIAL_BYTES &&
           free_sockets(lanes) > reserve(lanes);
}

/* Adds a lane's sockets to the totals, or with a sign of -1 takes them out. */
static void count_active(struct lanes *lanes, const struct lane *lane, int sign)
{
    lanes->load.active += sign * lane->active;
    lanes->load.active_bytes += (size_t)sign * lane->active_bytes;
    if (lane->place.suspect) {
        lanes->load.suspect_active += sign * lane->active;
        lanes->load.suspect_bytes += (size_t)sign * lane->active_bytes;
    }
}

static void change_active(struct lanes *lanes, struct lane *lane, int sign, size_t weight,
                          int64_t now)
{
    count_active(lanes, lane, -1);
    lane->active += sign;
    lane->active_bytes += (size_t)sign * weight;
    lane->place.suspect = lane_is_suspect(lane, now);
    count_active(lanes, lane, 1);
}

static void unqueue(struct lanes *lanes, struct job *job)
{
    struct lane *lane = job->lane;
    g_queue_unlink(&lane->waiting, &job->link);
    lane->waiting_bytes -= job->weight;
    lanes->load.waiting_bytes -= job->weight;
    lanes->load.waiting_lanes -= !lane->waiting.head;
}

static int pace_compare(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    double a = ((const struct lane *)left)->next_start;
    double b = ((const struct lane *)right)->next_start;
    return (a > b) - (a < b);
}

static void join_line(struct lane *lane, GQueue *line)
{
    if (lane->place.line == line)
        return;
    if (lane->place.line)
        g_queue_unlink(lane->place.line, &lane->place.turn);
    lane->place.line = line;
    if (line)
        g_queue_push_tail_link(line, &lane->place.turn);
}

/* Puts a lane where its state says it belongs. One that waits for a job of its own to finish is in
 * no line. */
static void place(struct lanes *lanes, struct lane *lane, int64_t now)
{
    g_clear_pointer(&lane->place.paced, g_sequence_remove);
    bool can_go = lane->waiting.head && lane_has_room(lane) && is_within_share(lanes, lane, now);
    bool is_paced = can_go && lane_pace_wait(lane, now) > 0;
    lane->place.starved = can_go && !is_paced && lane->place.suspect &&
                          !may_have_trial(lanes, lane) &&
                          (!suspects_have_room(lanes) || lanes->starved.head);
    if (is_paced)
        lane->place.paced = g_sequence_insert_sorted(lanes->paced, lane, pace_compare, NULL);
    join_line(lane, !can_go || is_paced   ? NULL
                    : lane->place.starved ? &lanes->starved
                                          : &lanes->ready);

    if (lane->place.busy.data && !lane->waiting.head && lane->active == 0) {
        g_queue_unlink(&lanes->busy, &lane->place.busy);
        lane->place.busy.data = NULL;
    }
}

static struct surroundings surroundings_of(const struct lanes *lanes, const struct lane *lane,
                                           int64_t now)
{
    /* The other half is for jobs that wait on the process. */
    size_t budget = lanes->options.max_waiting_bytes / 2;
    return (struct surroundings){
        .schedule = lanes->options.schedule,
        .over_share = lanes->load.waiting_bytes > budget &&
                      lane->waiting_bytes * (size_t)lanes->load.waiting_lanes > budget,
        .saturated = lanes->saturated,
        .suspects_still_for = now - lanes->suspect_started_at,
        .unanswered_lanes = lanes->unanswered_lanes,
        .now = now,
    };
}

static void defer(struct lanes *lanes, struct job *job, bool may_have_slot, int64_t now)
{
    struct surroundings around = surroundings_of(lanes, job->lane, now);
    lanes->options.defer(lanes->options.context, job,
                         deferral_book(job->lane, job, may_have_slot, &around));
}

/* Defers one job if the lane should not keep all that it has. */
static bool shed_one(struct lanes *lanes, struct lane *lane, bool is_new, int64_t now)
{
    bool waits_on_process = lane->place.line == &lanes->ready;
    if (!lane->waiting.head || waits_on_process)
        return false;
    struct surroundings around = surroundings_of(lanes, lane, now);
    struct job *job = lane->waiting.tail->data;
    if (deferral_keeps_last(lane, is_new, &around)) {
        job = lane->waiting.head->data;
        if (!deferral_is_stale(job, &around))
            return false;
    }
    unqueue(lanes, job);
    defer(lanes, job, !lane->limits.paused, now);
    return true;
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
    deferral_note_arrival(lane, job, now);
    job->link = (GList){.data = job};
    job->lane = lane;
    job->since = now;
    lanes->load.waiting_lanes += !lane->waiting.head;
    g_queue_push_tail_link(&lane->waiting, &job->link);
    lane->waiting_bytes += job->weight;
    lanes->load.waiting_bytes += job->weight;

    if (lane->waiting.length == 1)
        place(lanes, lane, now);
    if (shed_one(lanes, lane, true, now) && !lane->waiting.head)
        place(lanes, lane, now);
}

/* The lane whose turn it is, if any. */
static struct lane *next_lane(struct lanes *lanes, int64_t now)
{
    while (process_has_room(lanes)) {
        bool serves_starved = starved_can_go(lanes) && now >= lanes->starved_turn_at;
        struct lane *lane = g_queue_peek_head(serves_starved ? &lanes->starved : &lanes->ready);
        if (!lane)
            return NULL;
        /* What was free when it joined the line may be gone. */
        place(lanes, lane, now);
        if (lane->place.line == &lanes->ready || (lane->place.starved && serves_starved))
            return lane;
    }
    return NULL;
}

static struct lane *first_paced(const struct lanes *lanes)
{
    GSequenceIter *first = g_sequence_get_begin_iter(lanes->paced);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

bool lanes_start(struct lanes *lanes, int quota, int64_t now)
{
    struct lane *lane = NULL;
    while ((lane = first_paced(lanes)) && lane_pace_wait(lane, now) == 0)
        place(lanes, lane, now);

    for (; (lane = next_lane(lanes, now)); quota--) {
        if (quota == 0)
            return true;
        if (lane->place.starved)
            lanes->starved_turn_at =
                MAX(lanes->starved_turn_at, now - STARVED_BATCH_MS) + starved_turn(lanes, lane);
        struct job *job = lane->waiting.head->data;
        unqueue(lanes, job);
        job->since = now;
        lane_note_start(lane, now);
        change_active(lanes, lane, 1, job->weight, now);
        if (lane->place.suspect)
            lanes->suspect_started_at = now;
        join_line(lane, NULL);
        place(lanes, lane, now);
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
        defer(lanes, job, false, now);
}

void lanes_review(struct lanes *lanes, bool saturated, int64_t now)
{
    lanes->saturated = saturated;
    int unanswered = 0;
    for (GList *link = lanes->busy.head, *next = NULL; link; link = next) {
        next = link->next;
        struct lane *lane = link->data;
        unanswered += lane->waiting.head && lane_is_unanswered(lane);
        change_active(lanes, lane, 0, 0, now);
        while (shed_one(lanes, lane, false, now))
            continue;
        if (!lane->place.paced || !lane->waiting.head)
            place(lanes, lane, now);
    }
    lanes->unanswered_lanes = unanswered;
}

bool lanes_want_work(const struct lanes *lanes)
{
    return !lanes->ready.head && lanes->load.waiting_bytes < lanes->options.max_waiting_bytes;
}

bool lanes_welcome_newcomers(const struct lanes *lanes)
{
    return !lanes->starved.head && lanes->load.suspect_active < reserve(lanes);
}

int64_t lanes_next_wake(const struct lanes *lanes, int64_t now)
{
    const struct lane *paced = first_paced(lanes);
    int64_t longest = starved_can_go(lanes) ? STARVED_BATCH_MS : LANES_REVIEW_MS;
    if (paced)
        return MIN(lane_pace_wait(paced, now), longest);
    return lanes->busy.head ? longest : -1;
}

void lanes_withdraw(struct lanes *lanes, bool (*wanted)(struct job *job),
                    void (*take)(void *context, struct job *job), int64_t now)
{
    for (GList *link = lanes->busy.head, *next = NULL; link; link = next) {
        next = link->next;
        struct lane *lane = link->data;
        for (GList *each = lane->waiting.head, *after = NULL; each; each = after) {
            after = each->next;
            struct job *job = each->data;
            if (wanted(job)) {
                unqueue(lanes, job);
                take(lanes->options.context, job);
            }
        }
        place(lanes, lane, now);
    }
}

const GQueue *lanes_busy(const struct lanes *lanes)
{
    return &lanes->busy;
}

const struct lanes_load *lanes_load(const struct lanes *lanes)
{
    return &lanes->load;
}
