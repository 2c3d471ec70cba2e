#include "scheduler/trickle.h"

/* A tenth of a hop at this pace holds all that a lane gives to that hop: see LOOK_MS in
 * dispatcher/lanes/deferral.c. A large delivery counts as several. */
#define UNITS_PER_MS 10.0
#define UNIT_BYTES 4096.0
#define HOLD_DIVISOR 10
#define MAX_HOLD_MS (10 * SECOND_MS)

/* This much of the pace leaves at once, since Kafka's cost is mostly by the request. */
#define BATCH_MS 10

int64_t trickle_turn(const struct trickle *trickle, int64_t hop_end, int64_t delay)
{
    int64_t latest = hop_end + MIN(delay / HOLD_DIVISOR, MAX_HOLD_MS);
    return CLAMP((int64_t)trickle->next_at / BATCH_MS * BATCH_MS, hop_end, latest);
}

void trickle_note(struct trickle *trickle, size_t bytes, int held_partitions, int64_t now)
{
    double step = MAX((double)bytes / UNIT_BYTES, 1) * MAX(held_partitions, 1) / UNITS_PER_MS;
    trickle->next_at =
        CLAMP(trickle->next_at, (double)(now - BATCH_MS), (double)(now + BATCH_MS)) + step;
}
