#include "dispatcher/deferral.h"

/* Time for a lane to show its pace before it is judged. */
#define GRACE_MS 500

/* A lane with less work than this is about to fall idle. */
#define SHORT_QUEUE_MS SECOND_MS

/* In a saturated process, a lane that clears its queue this soon is not what holds things up. */
#define FLOWING_MS (4 * SECOND_MS)

#define HORIZON_PER_AGE 3

/* Jobs without a slot come back no faster than this, so that a large backlog passes its neighbours
 * as a trickle. A large job counts as several. */
#define RETURNS_PER_MS 4.0
#define RETURN_UNIT_BYTES 4096.0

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
    if (lane->limits.paused)
        return false;
    if (is_in_grace(lane, around->now))
        return true;
    const struct job *first = lane->waiting.head->data;
    const struct job *last = lane->waiting.tail->data;
    double wait = lane_wait_behind(lane, lane->waiting.length - 1, around->now);

    if (around->over_share) {
        bool flowing = around->saturated && !lane->place.suspect && lane->limits.rate == 0;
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

static void pace_return(struct lane *lane, const struct job *job, int64_t now)
{
    double rate = MAX(RETURNS_PER_MS / MAX((double)job->weight / RETURN_UNIT_BYTES, 1),
                      lane->limits.paused ? 0 : 2 * lane_capacity(lane, now));
    lane->congestion.return_at =
        MIN(MAX(lane->congestion.return_at, (double)now) + 1 / rate, (double)now + HORIZON_MAX_MS);
}

struct deferral deferral_book(struct lane *lane, const struct job *job, bool may_have_slot,
                              const struct surroundings *around)
{
    const struct retry_schedule *schedule = around->schedule;
    struct congestion *congestion = &lane->congestion;
    int64_t now = around->now;
    if (now > congestion->until)
        congestion->since = now;

    /* A first deferral is spread out, over several hops if need be; later ones keep that spacing in
     * a single hop. */
    int64_t spread = MAX((int64_t)congestion->return_at - now, 0);
    int64_t reach =
        horizon(schedule, HORIZON_PER_AGE * MAX(now - congestion->since, job->held_for),
                job->held_for ? spread : 0, lane_is_steady(lane, now) ? INT64_MAX : HORIZON_MAX_MS);
    double to_slot = lane_wait_behind(lane, lane->waiting.length + congestion->slots, now) -
                     (double)lead(schedule);

    struct deferral deferral = {.has_slot = may_have_slot && to_slot <= (double)reach};
    deferral.wait =
        deferral.has_slot ? MAX((int64_t)to_slot, 1) : MAX(reach, job->held_for ? 0 : spread);
    int64_t back_by = now + deferral.wait + 2 * lead(schedule);
    congestion->until = MAX(congestion->until, back_by);
    if (deferral.has_slot) {
        congestion->slots++;
        congestion->slots_end = MAX(congestion->slots_end, back_by);
    } else {
        pace_return(lane, job, now);
    }
    return deferral;
}
