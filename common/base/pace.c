#include "common/base/pace.h"

#include <glib.h>

void pace_spend(struct pace *pace, unsigned calls, unsigned items, int64_t now_us)
{
    int64_t from = MAX(pace->next_us, now_us - PACE_SAVED_US);
    int64_t spent = calls * pace->call_us + items * pace->item_us;
    pace->next_us = MIN(from + spent, now_us + pace->longest_us);
}
