/* What `recover` and `replay` are asked for: a period of history, gone through a batch at a time.
 * No I/O. */
#pragma once

#include "api/rules/refusal.h"
#include "common/base/uuid.h"

struct sweep {
    struct uuid after; /* both bounds are exclusive */
    struct uuid before;
    char *types; /* NULL, or as in type_patterns.h */

    /* With this time a sweep passes over the deliveries that it has made itself. So it ends, and
     * sends an event once, even if they fail at once. */
    int64_t began;
};
typedef struct sweep sweep_t;

/* Reads `since`, `until`, `events` and `cursor`. Clear `sweep` even after a failure. */
MUST_CHECK bool sweep_read(json_object *request, int64_t now, struct sweep *sweep, GError **error);
void sweep_clear(struct sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_t, sweep_clear)

/* Fills in a batch's answer. `next` is the last id that was examined, or NULL at the end. */
void sweep_show(json_object *answer, const struct sweep *sweep, const char *next, int64_t queued,
                int64_t without_body);
