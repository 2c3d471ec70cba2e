#include "dispatcher/lanes/deferral.h"

#include <math.h>

/* Time for a lane to show its pace before it is judged. */
#define GRACE_MS 500

/* A lane with less work than this is about to fall idle. */
#define SHORT_QUEUE_MS SECOND_MS

/* In a saturated process, a lane that clears its queue this soon is not what holds things up. */
#define FLOWING_MS (4 * SECOND_MS)

/* On a busy machine an answer can be this late. That says nothing of a whole queue's wait. */
#define HICCUP_MS 100

#define HORIZON_PER_AGE 3

/* Each job that is deferred without a slot pushes the horizon out by this much, so that looking at
 * a backlog again takes a small part of the dispatcher's time. A large job counts as several. */
#define LOOK_MS 1.0
#define LOOK_UNIT_BYTES 4096.0

/* Jobs that run ahead of this pace by LUMP_MS are a lump. */
#define LUMP_PER_MS 8.0
#define LUMP_MS 100
#define GOLDEN_RATIO 0.6180339887498949

/* A wait ends on a whole hop, so a job is asked back this long before its slot, and a lane keeps
 * this much work. */
static int64_t lead(const struct retry_schedule *schedule)
{
    return MAX(schedule->hops[0].delay * 5 / 4, SHORT_QUEUE_MS);
}

void deferral_note_arrival(struct lane *lane, const struct job *job, int64_t now)
{
    struct congestion *congestion = &lane->congestion;
    if (now > congestion->slots_end)
        congestion->slots = 0; /* the missing ones were skipped, or are another dispatcher's */
    else if (job->has_slot && congestion->slots > 0)
        congestion->slots--;
}

static bool is_in_grace(const struct lane *lane, int64_t now)
{
    return now - lane->woke_at < GRACE_MS && lane->record != LANE_FAILING &&
           lane->limits.rate == 0 && (now > lane->congestion.until || lane->record == LANE_SOUND);
}

bool deferral_keeps_last(const struct lane *lane, bool is_new, const struct surroundings *around)
{
    bool is_stuck = lane->place.starved && around->suspects_still_for > GRACE_MS;
    if (lane->limits.paused || (is_stuck && around->over_share))
        return false;
    if (is_in_grace(lane, around->now))
        return true;
    const struct job *first = lane->waiting.head->data;
    const struct job *last = lane->waiting.tail->data;
    double wait = lane_wait_behind(lane, lane->waiting.length - 1, around->now);

    if (around->over_share) {
        bool flowing = around->saturated && !lane->place.suspect && lane->limits.rate == 0;
        double silence = (double)(around->now - lane->progress_at);
        if (flowing && MAX(lane->latency, silence) <= HICCUP_MS)
            wait = 0;
        return lane->record != LANE_FAILING &&
               MAX(wait, (double)(around->now - first->since)) <= (flowing ? FLOWING_MS : GRACE_MS);
    }
    if (!is_new || last->has_slot)
        return wait <= (double)(2 * lead(around->schedule));
    /* The turns beyond a short queue may be promised to others. */
    bool is_contended = lane->congestion.slots > 0 || lane->record == LANE_FAILING;
    return wait <= (double)(is_contended ? SHORT_QUEUE_MS : lead(around->schedule));
}

bool deferral_is_stale(const struct job *job, const struct surroundings *around)
{
    return around->now - job->since > 3 * lead(around->schedule);
}

/* The delay of one hop: the longest within `by_age`, or else the shortest that covers `by_size`. */
static int64_t horizon(const struct retry_schedule *schedule, int64_t by_age, int64_t by_size,
                       int64_t limit)
{
    size_t hop = 0;
    while (hop + 1 < schedule->hop_count && schedule->hops[hop + 1].delay <= limit &&
           (schedule->hops[hop + 1].delay <= by_age || schedule->hops[hop].delay < by_size))
        hop++;
    return schedule->hops[hop].delay;
}

static double advance(double cursor, double step, int64_t now)
{
    return MIN(MAX(cursor, (double)now) + step, (double)now + HORIZON_MAX_MS);
}

static double units_of(const struct job *job)
{
    return MAX((double)job->weight / LOOK_UNIT_BYTES, 1);
}

/* Unanswered lanes share one allowance, or many small backlogs would come back as one lump. */
static void note_size(struct lane *lane, const struct job *job, const struct surroundings *around)
{
    double step = units_of(job) * LOOK_MS;
    bool is_limited = lane->limits.paused || lane_is_steady(lane, around->now);
    if (lane_is_unanswered(lane) && !is_limited && around->unanswered_lanes > 1)
        step *= around->unanswered_lanes;
    else if (!lane->limits.paused) /* enough must come back to feed the lane */
        step = MIN(step, 0.5 / lane_capacity(lane, around->now));
    lane->congestion.size_at = advance(lane->congestion.size_at, step, around->now);
}

/* The wait of a job that gets no slot. A backlog that has lasted a whole horizon and still comes
 * back in a lump is scattered over the next, at the cost of several hops for each job. It keeps
 * that spacing from then on, and passes its neighbours as a trickle. */
static int64_t wait_without_slot(struct lane *lane, const struct job *job, int64_t reach,
                                 int64_t now)
{
    struct congestion *congestion = &lane->congestion;
    congestion->lump_at = advance(congestion->lump_at, units_of(job) / LUMP_PER_MS, now);
    if (reach != HORIZON_MAX_MS || job->held_for < reach ||
        congestion->lump_at < (double)(now + LUMP_MS))
        return reach;
    congestion->scatter = fmod(congestion->scatter + GOLDEN_RATIO, 1);
    return MAX((int64_t)(congestion->scatter * (double)reach), 1);
}

struct deferral deferral_book(struct lane *lane, const struct job *job, bool may_have_slot,
                              const struct surroundings *around)
{
    const struct retry_schedule *schedule = around->schedule;
    struct congestion *congestion = &lane->congestion;
    int64_t now = around->now;
    if (now > congestion->until)
        congestion->since = now;
    int64_t by_size = (int64_t)congestion->size_at - now;
    int64_t reach = horizon(schedule, HORIZON_PER_AGE * MAX(now - congestion->since, job->held_for),
                            by_size, lane_is_steady(lane, now) ? INT64_MAX : HORIZON_MAX_MS);
    /* A longer queue is still being shed. */
    double kept = MIN(lane->waiting.length, (double)lead(schedule) * lane_capacity(lane, now));
    double to_slot =
        lane_wait_behind(lane, (int64_t)kept + congestion->slots, now) - (double)lead(schedule);

    /* An unproven lane's pace is a guess, and too high a one if its endpoint hangs. */
    bool is_guess = lane->record == LANE_UNPROVEN;
    struct deferral deferral = {.has_slot = may_have_slot && to_slot <= (double)reach &&
                                            !(is_guess && by_size > schedule->hops[0].delay)};
    if (is_guess || !deferral.has_slot)
        note_size(lane, job, around);
    deferral.wait =
        deferral.has_slot ? MAX((int64_t)to_slot, 1) : wait_without_slot(lane, job, reach, now);
    int64_t back_by = now + deferral.wait + 2 * lead(schedule);
    congestion->until = MAX(congestion->until, back_by);
    if (deferral.has_slot) {
        congestion->slots++;
        congestion->slots_end = MAX(congestion->slots_end, back_by);
    }
    return deferral;
}
