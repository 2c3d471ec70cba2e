#include "cli/output/progress.h"

#include "common/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define REDRAW_MS 100
#define WIPE_LINE "\r\033[K"

void progress_show(struct progress *progress, int64_t done)
{
    if (clock_steady() < progress->next_draw)
        return;
    progress->next_draw = clock_steady() + REDRAW_MS;
    if (!isatty(STDERR_FILENO))
        return;
    progress->drawn = true;
    if (progress->total > 0)
        fprintf(stderr, WIPE_LINE "%" PRId64 " of %" PRId64 " %s (%" PRId64 "%%)", done,
                progress->total, progress->what, done * 100 / progress->total);
    else
        fprintf(stderr, WIPE_LINE "%" PRId64 " %s", done, progress->what);
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs(WIPE_LINE, stderr);
    progress->drawn = false;
}
