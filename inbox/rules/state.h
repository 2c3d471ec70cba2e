/* A source's state machine, which only moves forward. No I/O. */
#pragma once

#include "inbox/config/config.h"

struct transition {
    const struct state *state; /* after the event; NULL if the subject has none yet */
    bool advanced;
};

/* `current` is the stored state or NULL. `input` is an event's type, a lookup's status, or NULL.
 * Fails if `current` is not among the source's states, since its rank is then unknown. */
MUST_CHECK bool state_step(const struct source *source, const char *current, bool is_status,
                           const char *input, struct transition *transition, GError **error);

/* The state that an input maps to, or NULL. An exact name outranks a glob. */
const struct state *state_for(const struct source *source, bool is_status, const char *input);
