/* Shows lag reports as metrics. A figure that is stale, or whose topic has gone, is withdrawn, so
 * that it cannot outweigh another process's in a max(). No I/O. */
#pragma once

#include "common/base/clock.h"
#include "common/kafka/lag/lag.h"

/* Long enough to ride out a change of leader without restarting an alert's timer. */
#define LAG_STALE_MS (30 * SECOND_MS)

struct lag_gauges;

struct lag_gauges *lag_gauges_new(void);
void lag_gauges_free(struct lag_gauges *gauges);

/* `report` is NULL if measuring failed. */
void lag_gauges_show(struct lag_gauges *gauges, const struct lag_report *report, int64_t now);
