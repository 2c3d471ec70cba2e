#include "dispatcher/lanes/lane.h"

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

/* A lane holds this much work from its backlog, and asks for more when half is gone. */
#define RECALL_MS SECOND_MS

/* After a fault on our side, one job from the backlog tries again this often. */
#define FAULT_REST_MS (3 * SECOND_MS)

/* An account that has parked a job for its share counts as crowded this long. */
#define CROWDED_MS (2 * SECOND_MS)

/* Starts are spaced a little wider than the limit asks, and one that comes late may be made up for.
 * Even so no second holds more than the limit, with room left for uneven travel times. */
#define PACE_STRETCH 1.06
#define PACE_CATCH_UP_MS 25

struct lane *lane_new(void *owner)
{
    struct lane *lane = g_new(struct lane, 1);
    *lane = (struct lane){.owner = owner,
                          .limits.max_concurrency = 1,
                          .window = FIRST_WINDOW,
                          .place = {.line = LINE_NONE, .turn.data = lane}};
    return lane;
}

void lane_free(struct lane *lane)
{
    g_clear_pointer(&lane->share, share_leave);
    g_free(lane->fault);
    g_free(lane);
}

const struct lane_limits *lane_limits(const struct lane *lane)
{
    return &lane->limits;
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
    return lane->waiting.head || lane->recalled.head;
}

struct job *lane_next_job(const struct lane *lane)
{
    const GList *first = lane->recalled.head && (lane->is_backlogs_turn || !lane->waiting.head)
                             ? lane->recalled.head
                             : lane->waiting.head;
    return first ? first->data : NULL;
}

void lane_set_backlog(struct lane *lane, bool has_backlog)
{
    lane->has_backlog = has_backlog;
}

void lane_note_fault(struct lane *lane, const char *why, int64_t now)
{
    g_free(lane->fault);
    lane->fault = g_utf8_make_valid(why, -1);
    lane->fault_at = now;
}

const char *lane_fault(const struct lane *lane)
{
    return lane->fault;
}

bool lane_is_spent(const struct lane *lane, int64_t now)
{
    return !lane_is_busy(lane) && !lane->has_backlog && now > lane->progress_at + FORGET_MS &&
           lane_pace_wait(lane, now) == 0;
}

bool lane_is_plain(const struct lane *lane)
{
    return lane->record == LANE_SOUND && lane->window == FIRST_WINDOW && lane->limits.rate == 0 &&
           !lane->has_backlog;
}

static int concurrency(const struct lane *lane)
{
    return MIN(lane->window, lane->limits.max_concurrency);
}

bool lane_has_room(const struct lane *lane)
{
    return !lane->limits.paused && !lane->limits.unsure && lane->usage.active < concurrency(lane);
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

void lane_note_start(struct lane *lane, const struct job *job, int64_t now)
{
    lane->is_backlogs_turn = !job->is_recalled;
    lane->next_start =
        CLAMP(lane->next_start, (double)(now - PACE_CATCH_UP_MS), (double)now) + pace(lane);
    if (lane->usage.active == 0)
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
    g_clear_pointer(&lane->fault, g_free);
    enum lane_record record = record_after(outcome, duration);
    bool recovered = lane->record == LANE_FAILING && outcome == LANE_SUCCEEDED;
    if (recovered || lane->record == LANE_UNPROVEN)
        lane->latency = (double)duration;
    lane->latency += SMOOTHING * ((double)duration - lane->latency);
    if (recovered)
        lane->woke_at = now;
    lane->record = record;
    lane->progress_at = lane->finished_at = now;

    /* A window grows only while it is in use: one that was never tried would prove nothing. */
    bool in_use =
        2 * lane->usage.active >= lane->window || (lane_has_waiting(lane) && pace(lane) == 0);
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
    double silence = lane->usage.active > 0 ? (double)(now - lane->progress_at) : 0;
    return lane->record != LANE_SOUND || silence > MAX(STALL_MS, STALL_LATENCIES * lane->latency);
}

/* The time between finishes that concurrency allows, by Little's law. */
static double finish_interval(const struct lane *lane, int64_t now)
{
    bool is_waiting =
        lane->usage.active > 0 || lane->place.line == LINE_STARVED || lane->limits.unsure;
    double silence = is_waiting ? (double)(now - lane->progress_at) : 0;
    return MAX(MAX(lane->latency, silence), 1) / concurrency(lane);
}

static double start_interval(const struct lane *lane, int64_t now)
{
    return MAX(finish_interval(lane, now), pace(lane));
}

double lane_longest_wait(const struct lane *lane, int64_t now)
{
    guint ahead = lane->waiting.length - 1 + MIN(lane->recalled.length, lane->waiting.length);
    return (double)lane_pace_wait(lane, now) + ahead * start_interval(lane, now);
}

enum wait_cause lane_wait_cause(const struct lane *lane, int64_t now)
{
    if (lane->limits.paused)
        return WAIT_PAUSED;
    if (lane->limits.unsure || lane->fault)
        return WAIT_FAULT;
    if (pace(lane) >= finish_interval(lane, now))
        return WAIT_RATE;
    if (lane_is_suspect(lane, now) && (lane->record != LANE_UNPROVEN || lane->usage.active > 0))
        return WAIT_FAILING;
    bool is_crowded = lane->share->crowded_at && now - lane->share->crowded_at < CROWDED_MS;
    return is_crowded || lane_has_room(lane) ? WAIT_SHARE : WAIT_BUSY;
}

int lane_appetite(const struct lane *lane, int64_t now)
{
    int64_t time_ahead = RECALL_MS - lane_pace_wait(lane, now);
    if (lane->limits.paused || lane->limits.unsure || time_ahead < 0)
        return 0;
    if (lane->fault)
        return now - lane->fault_at >= FAULT_REST_MS && !lane_is_busy(lane);

    /* One is always at hand, so that the backlog gets its turn in a lane that is never free. */
    int wanted = 1;
    if (pace(lane) == 0 && lane->place.line != LINE_STARVED)
        wanted = MAX(concurrency(lane) - lane->usage.active, 1);
    if (lane->record == LANE_SOUND || lane->record == LANE_SLOW)
        wanted += (int)((double)time_ahead / start_interval(lane, now));
    int held = (int)lane->recalled.length;
    return held <= wanted / 2 ? wanted - held : 0;
}
