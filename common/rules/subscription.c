#include "common/rules/subscription.h"

#include "common/rules/event.h"

bool webhook_subscribes(const struct webhook *webhook, const char *type, int64_t appended_at)
{
    if (appended_at < webhook->active_from)
        return false;
    for (char **pattern = webhook->events; pattern && *pattern; pattern++) {
        if (event_type_matches(*pattern, type))
            return true;
    }
    return !webhook->events;
}
