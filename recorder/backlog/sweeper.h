/* Ends in history the retries that wait for a webhook that has been deleted, since no dispatcher
 * sees them until they fall due; and forgets old claims on retries. It has a database thread of its
 * own. For the loop's thread only. */
#pragma once

#include "common/process/loop.h"

struct sweeper;
struct sweeper *sweeper_start(uv_loop_t *loop, const char *database_url);

/* The loop must not turn again. */
void sweeper_stop(struct sweeper *sweeper);
