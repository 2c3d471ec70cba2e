#include "dispatcher/lanes/capacity.h"

#include "dispatcher/lanes/lane.h"
#include "dispatcher/lanes/lane_state.h"

/* An unproven lane may try one job of up to this weight outside the suspects' half. */
#define TRIAL_BYTES ((size_t)32 * 1024)

/* However many accounts there are, a share is reckoned as if among this many. */
#define MOST_SHARES 16

/* It takes this much reading to tell a flood from one fetch of one partition. */
#define FLOOD_SAMPLE_BYTES ((uint64_t)4 * 1024 * 1024)

/* Enough to keep a flooding account's lanes at work. */
#define FLOOD_ALLOWANCE ((size_t)1024 * 1024)

static int free_sockets(const struct capacity *capacity)
{
    return capacity->max_sockets - capacity->usage.active;
}

static int reserve(const struct capacity *capacity)
{
    return capacity->max_sockets / 4;
}

int capacity_for_suspects(const struct capacity *capacity)
{
    return MAX(capacity->max_sockets / 2, 1);
}

bool capacity_has_room(const struct capacity *capacity, enum line line)
{
    const struct usage *all = &capacity->usage;
    if (line == LINE_STARVED)
        return all->suspect_active < capacity_for_suspects(capacity) &&
               all->suspect_bytes < capacity->max_active_bytes / 2;
    return free_sockets(capacity) > 0 && all->active_bytes < capacity->max_active_bytes;
}

bool capacity_admits_account(const struct capacity *capacity, const struct share *share,
                             enum line line)
{
    const struct usage *own = &share->usage;
    const struct usage *all = &capacity->usage;
    if (capacity->accounts <= 1)
        return true;
    if (line == LINE_STARVED &&
        (share_is_used_up(own->suspect_active, all->suspect_active,
                          capacity_for_suspects(capacity)) ||
         share_is_used_up(own->suspect_bytes, all->suspect_bytes, capacity->max_active_bytes / 2)))
        return false;
    return !share_is_used_up(own->active, all->active, capacity->max_sockets) &&
           !share_is_used_up(own->active_bytes, all->active_bytes, capacity->max_active_bytes);
}

/* Many sound lanes can begin to hang at once. The reserve keeps them from taking every socket
 * before they are found out. */
bool capacity_admits_lane(const struct capacity *capacity, const struct lane *lane, int64_t now)
{
    int spare = free_sockets(capacity) - (lane_is_moving(lane, now) ? 0 : reserve(capacity));
    return lane->usage.active == 0 ||
           (lane->usage.active < spare &&
            lane->usage.active_bytes + capacity->usage.active_bytes < capacity->max_active_bytes);
}

/* Without this, hanging endpoints would keep new ones from ever proving themselves. */
bool capacity_grants_trial(const struct capacity *capacity, const struct lane *lane)
{
    int kept_free =
        lane->share->usage.suspect_active > 0 ? reserve(capacity) : reserve(capacity) / 2;
    return lane->record == LANE_UNPROVEN && lane->usage.active == 0 &&
           lane_next_job(lane)->weight <= TRIAL_BYTES && free_sockets(capacity) > kept_free;
}

bool capacity_is_calm(const struct capacity *capacity)
{
    return capacity->usage.suspect_active < reserve(capacity);
}

static size_t shares(const struct capacity *capacity)
{
    return CLAMP(capacity->accounts, 1, MOST_SHARES);
}

void capacity_note_read(struct capacity *capacity, struct share *share, const struct job *job)
{
    capacity->read_bytes += job->weight;
    int64_t era = (int64_t)(capacity->read_bytes / FLOOD_SAMPLE_BYTES);
    intake_add(&share->intake, job->weight, era);
    intake_add(&capacity->intake, job->weight, era);
    capacity->is_behind = job->is_late;
}

bool capacity_is_flooded_by(const struct capacity *capacity, const struct share *share)
{
    if (!capacity->is_behind || capacity->backlog_is_away)
        return false;
    /* Half as much again as its share, which an only account never has. */
    int64_t era = capacity->intake.era;
    return era > 0 &&
           2 * intake_at(&share->intake, era) * shares(capacity) > 3 * capacity->intake.bytes;
}

bool capacity_waits_for(const struct capacity *capacity, const struct share *share)
{
    return share->usage.recalled_bytes == 0 && !capacity_is_flooded_by(capacity, share) &&
           capacity_admits_account(capacity, share, LINE_READY);
}

size_t capacity_allowance(const struct capacity *capacity, const struct share *share)
{
    if (capacity_is_flooded_by(capacity, share))
        return FLOOD_ALLOWANCE;
    size_t budget = capacity->max_waiting_bytes / 2;
    bool is_contended = capacity->accounts > 1 && capacity->usage.waiting_bytes > budget;
    return is_contended && !capacity->backlog_is_away ? budget / shares(capacity) : SIZE_MAX;
}

int capacity_promise(struct capacity *capacity, const struct lane *lane, int count, size_t weight,
                     int64_t now)
{
    struct share *share = lane->share;
    if (share->recall != capacity->recall)
        share->promised = 0;
    share->recall = capacity->recall;
    size_t own = share->usage.recalled_bytes + share->promised;
    size_t used = capacity->usage.recalled_bytes + capacity->promised;

    /* An account ends up with no more than is left free, and suspects count from half. */
    bool is_suspect = lane_is_suspect(lane, now) && !lane->limits.ended;
    size_t pool = capacity->max_recalled_bytes / (is_suspect ? 2 : 1);
    size_t granted = used + own < pool ? (pool - used - own) / 2 / weight : 0;
    bool is_newcomer = own == 0 && (!is_suspect || lane->record == LANE_UNPROVEN || used < pool);
    if (granted == 0 && is_newcomer && used < capacity->max_recalled_bytes)
        granted = 1;
    granted = MIN(granted, (size_t)count);
    share->promised += granted * weight;
    capacity->promised += granted * weight;
    return (int)granted;
}
