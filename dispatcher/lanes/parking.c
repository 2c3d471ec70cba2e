#include "dispatcher/lanes/parking.h"

#include "dispatcher/lanes/lane.h"
#include "dispatcher/lanes/lane_state.h"

/* A lane takes on this much work. Twice as much is kept, and no job for three times as long. */
#define QUEUE_MS (2 * SECOND_MS)
#define QUEUE_WITHOUT_BACKLOG_MS (12 * SECOND_MS)

/* A job from the backlog holds no offset back, only memory. */
#define RECALLED_MS (30 * SECOND_MS)

/* Time for a lane to show its pace before it is judged. */
#define GRACE_MS 500

/* In a saturated process, a lane that clears its queue this soon is not what holds things up. */
#define FLOWING_MS (4 * SECOND_MS)

/* On a busy machine an answer can be this late. That says nothing of a whole queue's wait. */
#define HICCUP_MS 100

/* Up to this many allowances, an account's lanes with short queues are spared. */
#define SPARING 4

bool parking_is_over_share(const struct lane *lane, const struct surroundings *around)
{
    const struct usage *account = &lane->share->usage;
    if (!lane->waiting.head || account->waiting_bytes <= around->account_allowance)
        return false;
    return account->waiting_bytes / SPARING > around->account_allowance ||
           (lane->waiting.length > 1 &&
            lane->usage.waiting_bytes * (size_t)account->waiting_lanes > around->account_allowance);
}

/* Whether memory is short, and the lane holds more than its part. */
static bool is_in_the_way(const struct lane *lane, const struct surroundings *around)
{
    /* The other half is for jobs that wait on the process. */
    size_t budget = around->max_waiting_bytes / 2;
    return around->waiting_bytes > budget &&
           lane->usage.waiting_bytes * (size_t)around->waiting_lanes > budget;
}

static bool is_in_grace(const struct lane *lane, int64_t now)
{
    return now - lane->woke_at < GRACE_MS && lane->record != LANE_FAILING &&
           lane->limits.rate == 0 && (!lane->has_backlog || lane->record == LANE_SOUND);
}

/* Whether nothing of its own holds it back. */
static bool is_free(const struct lane *lane)
{
    return lane_has_room(lane) && lane->limits.rate == 0 &&
           (!lane->place.suspect || lane->record == LANE_UNPROVEN);
}

/* Whether its queue moves so fast that reading may as well wait for it. */
static bool clears_soon(const struct lane *lane, const struct surroundings *around)
{
    const struct job *first = lane->waiting.head->data;
    bool flowing = around->saturated && !lane->place.suspect && lane->limits.rate == 0;
    double silence = (double)(around->now - lane->progress_at);
    double wait = flowing && MAX(lane->latency, silence) <= HICCUP_MS
                      ? 0
                      : lane_longest_wait(lane, around->now);
    return lane->record != LANE_FAILING &&
           MAX(wait, (double)(around->now - first->since)) <= (flowing ? FLOWING_MS : GRACE_MS);
}

static int64_t queue_time(const struct surroundings *around)
{
    return around->backlog_is_away ? QUEUE_WITHOUT_BACKLOG_MS : QUEUE_MS;
}

static bool keeps_last(const struct lane *lane, bool is_new, const struct surroundings *around)
{
    bool in_the_way = is_in_the_way(lane, around);
    bool is_stuck = lane->place.line == LINE_STARVED && around->suspects_still_for > GRACE_MS;
    if (lane->limits.paused || (is_stuck && in_the_way))
        return false;
    if (is_in_grace(lane, around->now) || (around->backlog_is_away && !is_stuck && is_free(lane)))
        return true;
    if (in_the_way)
        return clears_soon(lane, around);
    bool is_hiccup = around->saturated && !lane->place.suspect && clears_soon(lane, around);
    return is_hiccup ||
           lane_longest_wait(lane, around->now) <= (double)((is_new ? 1 : 2) * queue_time(around));
}

struct job *parking_choose(const struct lane *lane, bool is_new, const struct surroundings *around)
{
    struct job *recalled = lane->recalled.head ? lane->recalled.head->data : NULL;
    if (recalled && (lane->limits.paused || around->now - recalled->since > RECALLED_MS))
        return recalled;
    if (parking_is_over_share(lane, around))
        return lane->waiting.tail->data;
    bool waits_on_process = lane->place.line == LINE_READY;
    if (!lane->waiting.head || waits_on_process)
        return NULL;
    if (!keeps_last(lane, is_new, around))
        return lane->waiting.tail->data;
    struct job *first = lane->waiting.head->data;
    return around->now - first->since > 3 * queue_time(around) ? first : NULL;
}
