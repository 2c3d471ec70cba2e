/* One line on standard error that shows how far long work has come. It is drawn only on a
 * terminal, and a few times a second at most. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *what; /* such as "events emitted" */
    int64_t total;    /* 0 if it is not known */
    int64_t next_draw;
    bool drawn;
};

void progress_show(struct progress *progress, int64_t done);

/* Wipes the line. Call it before printing anything else. */
void progress_clear(struct progress *progress);
