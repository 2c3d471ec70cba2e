#include "inbox/rules/state.h"

#include "common/rules/event.h"

const struct state *state_for(const struct source *source, bool is_status, const char *input)
{
    const struct state *by_glob = NULL;
    for (size_t i = 0; input && i < source->state_count; i++) {
        const struct state *state = &source->states[i];
        for (const char *const *name = is_status ? state->statuses : state->events; *name; name++) {
            if (strcmp(*name, input) == 0)
                return state;
            if (!by_glob && event_type_matches(*name, input))
                by_glob = state;
        }
    }
    return by_glob;
}

bool state_step(const struct source *source, const char *current, bool is_status, const char *input,
                struct transition *transition, GError **error)
{
    *transition = (struct transition){0};
    for (size_t i = 0; current && i < source->state_count; i++) {
        if (strcmp(source->states[i].name, current) == 0)
            transition->state = &source->states[i];
    }
    if (current && !transition->state)
        return error_set(error, ERROR_INVALID,
                         "the subject is in the state \"%s\", which the source does not list",
                         current);
    const struct state *target = state_for(source, is_status, input);
    if (target && (!transition->state || target > transition->state))
        *transition = (struct transition){target, true};
    return true;
}
