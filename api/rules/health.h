/* Judges a webhook's health. No I/O. */
#pragma once

#include "common/base/clock.h"

#define HEALTH_RECENT 20 /* attempts that must all be good for a webhook to be healthy */
#define HEALTH_STREAK 5  /* attempts that, if all bad, mean that it is failing */

/* A webhook is not healthy while a delivery has waited this long for its turn. */
#define HEALTH_LATE_MS (10 * SECOND_MS)

/* `outcomes` has a letter for each attempt, newest first: g for a good one, and b for a bad one.
 * `waited` is how long the oldest delivery has been held back, other than by a pause. */
const char *health_state(const char *outcomes, int64_t waited);
