/* The records that `dead list` and `dead replay` are asked for: those named by id, whether or not
 * they have been replayed, else those still waiting; and in both cases only if --reason matches. */
#pragma once

#include "cli/command.h"
#include "cli/dead/reader.h"

#define REASON_OPTION \
    { \
        "reason", "TEXT", "only records whose reason holds this text" \
    }

typedef struct dead_choice {
    const char *reason;
    bool with_replayed;
    GHashTable *unseen_ids; /* NULL if none was named */
} dead_choice_t;

MUST_CHECK bool dead_choice_init(struct dead_choice *choice, const struct invocation *invocation,
                                 GError **error);
void dead_choice_clear(struct dead_choice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dead_choice_t, dead_choice_clear)

bool dead_choice_takes(struct dead_choice *choice, const struct dead_record *record);

/* After a scan: fails if a record that was named did not turn up. */
MUST_CHECK bool dead_choice_check_found(const struct dead_choice *choice, GError **error);
