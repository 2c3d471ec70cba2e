/* Runs a function that blocks on a thread of its own, so that an event loop keeps turning. One run
 * at a time. For the loop's thread only. */
#pragma once

#include "common/process/loop.h"

#include <stdbool.h>

struct background;

/* `work` runs on the thread, and `done` on the loop after it. What `work` uses is its alone from
 * background_start() until `done` is called. */
struct background *background_new(uv_loop_t *loop, struct callback work, struct callback done);

/* Waits for a run that is under way, and does not call `done`. The loop must not turn again. */
void background_free(struct background *background);

void background_start(struct background *background);
bool background_is_running(const struct background *background);
