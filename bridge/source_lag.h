/* Keeps the gauges of each source's lag up to date, from a thread of its own. Those of a source
 * that cannot be measured are withdrawn. */
#pragma once

#include "bridge/config/config.h"

struct source_lag;

/* Borrows both. */
struct source_lag *source_lag_start(const struct bridge_config *config,
                                    const struct settings *settings);

/* The process must be stopping. */
void source_lag_finish(struct source_lag *lag);
