/* Lets a backlog that was deferred in one lump return as a trickle, so that new deliveries on its
 * partition do not wait for it to be read. Retries wait behind it meanwhile, so nothing is held for
 * more than a tenth of its hop, nor for more than 10 s: less than a slot's lead
 * (dispatcher/lanes/deferral.c). No I/O. */
#pragma once

#include "common/base/clock.h"

/* One for each partition, zeroed. */
struct trickle {
    double next_at;
};

/* When the next deferred delivery may leave a hop of `delay` that ends at `hop_end`. */
int64_t trickle_turn(const struct trickle *trickle, int64_t hop_end, int64_t delay);

/* Notes that one has left. `held_partitions` is how many share the pace. */
void trickle_note(struct trickle *trickle, size_t bytes, int held_partitions, int64_t now);
