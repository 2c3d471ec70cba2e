/* Measures every group's lag for /metrics, on a thread of its own. Two roles do, so that each still
 * shows the other's absence. */
#pragma once

#include "common/process/settings.h"

struct lag_watch;

/* NULL if another role of this process has started it. Borrows `settings`. */
struct lag_watch *lag_watch_start(const struct settings *settings);

/* For when the process is stopping. Waits for a measurement that is under way. Takes NULL. */
void lag_watch_finish(struct lag_watch *watch);
