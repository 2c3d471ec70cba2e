#include "dispatcher/lanes/lane_state.h"

#include <math.h>

#define FIRST_WINDOW 8
#define SMOOTHING 0.125
#define SLOW_FAILURE_MS SECOND_MS
#define SLOW_SUCCESS_MS (5 * SECOND_MS)
#define MOVING_MS 50
#define STALL_MS SECOND_MS
#define STALL_LATENCIES 3
#define FORGET_MS (15 * MINUTE_MS)

/* Starts are spaced a little wider than the limit asks, and one that comes late may be made up for.
 * Even so no second holds more than the limit, with room left for uneven travel times. */
#define PACE_STRETCH 1.06
#define PACE_CATCH_UP_MS 25

void lane_init(struct lane *lane)
{
    *lane = (struct lane){.limits.max_concurrency = 1, .window = FIRST_WINDOW};
    lane->place.turn.data = lane;
}

struct lane *lane_new(void *owner)
{
    struct lane *lane = g_new(struct lane, 1);
    lane_init(lane);
    lane->owner = owner;
    return lane;
}

void lane_free(struct lane *lane)
{
    g_free(lane);
}

void *lane_owner(const struct lane *lane)
{
    return lane->owner;
}

bool lane_is_busy(const struct lane *lane)
{
    return lane->place.busy.data != NULL;
}

bool lane_has_waiting(const struct lane *lane)
{
    return lane->waiting.head != NULL;
}

enum wait_cause lane_wait_cause(const struct lane *lane, int64_t now)
{
    if (lane->limits.unsure)
        return WAIT_FAULT;
    if (lane->limits.paused)
        return WAIT_PAUSED;
    if (lane_is_steady(lane, now))
        return WAIT_RATE;
    return lane->place.suspect ? WAIT_FAILING : WAIT_BUSY;
}

bool lane_is_spent(const struct lane *lane, int64_t now)
{
    return !lane_is_busy(lane) && now > lane->progress_at + FORGET_MS &&
           now > lane->congestion.until && lane_pace_wait(lane, now) == 0;
}

bool lane_is_plain(const struct lane *lane, int64_t now)
{
    return lane->record == LANE_SOUND && lane->window == FIRST_WINDOW && lane->limits.rate == 0 &&
           now > lane->congestion.until;
}

static int concurrency(const struct lane *lane)
{
    return MIN(lane->window, lane->limits.max_concurrency);
}

bool lane_has_room(const struct lane *lane)
{
    return !lane->limits.paused && !lane->limits.unsure && lane->active < concurrency(lane);
}

static double pace(const struct lane *lane)
{
    return lane->limits.rate > 0 ? PACE_STRETCH * SECOND_MS / lane->limits.rate : 0;
}

int64_t lane_pace_wait(const struct lane *lane, int64_t now)
{
    /* The limit may have been raised since the last start. */
    return (int64_t)ceil(CLAMP(lane->next_start - (double)now, 0, pace(lane)));
}

void lane_note_start(struct lane *lane, int64_t now)
{
    lane->next_start =
        CLAMP(lane->next_start, (double)(now - PACE_CATCH_UP_MS), (double)now) + pace(lane);
    if (lane->active == 0)
        lane->progress_at = now;
}

static enum lane_record record_after(enum lane_outcome outcome, int64_t duration)
{
    if (outcome == LANE_SUCCEEDED)
        return duration >= SLOW_SUCCESS_MS ? LANE_SLOW : LANE_SOUND;
    return duration >= SLOW_FAILURE_MS ? LANE_FAILING : LANE_SOUND;
}

void lane_note_outcome(struct lane *lane, enum lane_outcome outcome, int64_t duration, int64_t now)
{
    if (outcome == LANE_NOT_TRIED)
        return;
    enum lane_record record = record_after(outcome, duration);
    bool recovered = lane->record == LANE_FAILING && outcome == LANE_SUCCEEDED;
    if (recovered || lane->record == LANE_UNPROVEN)
        lane->latency = (double)duration;
    lane->latency += SMOOTHING * ((double)duration - lane->latency);
    if (recovered)
        lane->woke_at = lane->congestion.since = now;
    lane->record = record;
    lane->progress_at = lane->finished_at = now;

    /* A window grows only while it is in use: one that was never tried would prove nothing. */
    bool in_use = 2 * lane->active >= lane->window || (lane->waiting.head && pace(lane) == 0);
    if (outcome == LANE_OVERLOADED)
        lane->window = MAX(concurrency(lane) / 2, 1);
    else if (record != LANE_FAILING && (in_use || lane->window < FIRST_WINDOW))
        lane->window = MIN(lane->window + 1, MAX(lane->limits.max_concurrency, FIRST_WINDOW));
}

bool lane_is_moving(const struct lane *lane, int64_t now)
{
    return lane->record == LANE_SOUND &&
           (double)(now - lane->finished_at) <= MOVING_MS + 2 * lane->latency;
}

bool lane_is_suspect(const struct lane *lane, int64_t now)
{
    double silence = lane->active > 0 ? (double)(now - lane->progress_at) : 0;
    return lane->record != LANE_SOUND || silence > MAX(STALL_MS, STALL_LATENCIES * lane->latency);
}

bool lane_is_unanswered(const struct lane *lane)
{
    return lane->record == LANE_UNPROVEN || lane->record == LANE_FAILING;
}

/* The time between finishes that concurrency allows, by Little's law. */
static double finish_interval(const struct lane *lane, int64_t now)
{
    bool is_waiting = lane->active > 0 || lane->place.starved || lane->limits.unsure;
    double silence = is_waiting ? (double)(now - lane->progress_at) : 0;
    return MAX(MAX(lane->latency, silence), 1) / concurrency(lane);
}

double lane_capacity(const struct lane *lane, int64_t now)
{
    return 1 / MAX(finish_interval(lane, now), pace(lane));
}

bool lane_is_steady(const struct lane *lane, int64_t now)
{
    return !lane->limits.paused && pace(lane) >= finish_interval(lane, now);
}

double lane_wait_behind(const struct lane *lane, int64_t ahead, int64_t now)
{
    return (double)lane_pace_wait(lane, now) + (double)ahead / lane_capacity(lane, now);
}
