#include "api/rules/health.h"

#include <string.h>

const char *health_state(const char *outcomes, int64_t waited)
{
    size_t tried = strlen(outcomes);
    if (tried > 0 && strspn(outcomes, "b") >= MIN(tried, HEALTH_STREAK))
        return "failing";
    if (waited >= HEALTH_LATE_MS || strspn(outcomes, "g") < MIN(tried, HEALTH_RECENT))
        return "degraded";
    return tried > 0 ? "healthy" : "idle";
}
