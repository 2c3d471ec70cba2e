/* The life of a long-running process. The first SIGTERM or SIGINT asks every role to drain; a
 * second, or the deadline on draining, ends the process at once. Safe from any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The slowest request (60 s), and time to commit after it. */
#define PROCESS_DRAIN_MS 75000

/* Takes over the two signals. Call it before any thread starts. */
void process_catch_signals(void);

void process_stop(void);
bool process_stopping(void);

/* Becomes readable, and stays so, once the process is stopping. Do not read from it. */
int process_stop_fd(void);

/* Returns false at once if the process is stopping, else true after `duration`. */
bool process_sleep(int64_t duration);

/* For a state that the process cannot work its way out of. Logs and exits with 1 at once, without
 * committing anything, so that the next process takes the work up from the last commit. */
_Noreturn void process_abort(const char *format, ...) G_GNUC_PRINTF(1, 2);
