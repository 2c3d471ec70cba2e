/* Removes what the API has marked as erased, a batch at a time and with a connection of its own.
 * All its state is in PostgreSQL (the migration erasure.sql), so any recorder goes on where another
 * stopped. */
#pragma once

#include "common/process/loop.h"

struct eraser;

struct eraser *eraser_start(uv_loop_t *loop, const char *database_url);

/* The loop must not turn again. */
void eraser_stop(struct eraser *eraser);
