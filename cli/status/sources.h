/* The lag of the bridge's sources, for `status`. */
#pragma once

#include "common/kafka/lag/lag.h"

/* Calls `show` for each source in the bridge's file that can be measured. The error is the first
 * that it met. */
void status_measure_sources(const struct settings *settings,
                            void (*show)(void *context, const struct group_lag *lag), void *context,
                            GError **error);
