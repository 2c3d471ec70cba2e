/* Spaces out a call that costs as much as dozens of the items that it carries. Each call, and each
 * item, uses up some time. While that adds up to less than really passes, nothing waits. Past that,
 * items gather, and batches grow with the load. No I/O. */
#pragma once

#include <stdint.h>

#define PACE_SAVED_US 25000 /* of time that was not used, for a burst */

struct pace {
    int64_t call_us;
    int64_t item_us;
    int64_t longest_us; /* that it makes anything wait */
    int64_t next_us;    /* when the next call may be made; starts at 0 */
};

void pace_spend(struct pace *pace, unsigned calls, unsigned items, int64_t now_us);
