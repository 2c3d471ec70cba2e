#include "common/base/clock.h"

#include <time.h>

int64_t clock_now(void)
{
    return g_get_real_time() / 1000;
}

int64_t clock_steady(void)
{
    return g_get_monotonic_time() / 1000;
}

struct time_text time_format(int64_t instant)
{
    int millis = (int)((instant % 1000 + 1000) % 1000);
    time_t seconds = (instant - millis) / 1000;
    struct tm utc = {0};
    gmtime_r(&seconds, &utc);

    struct time_text out;
    g_snprintf(out.text, sizeof out.text, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", utc.tm_year + 1900,
               utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, millis);
    return out;
}

bool time_parse(const char *text, int64_t *instant, GError **error)
{
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_autoptr(GDateTime) local = g_date_time_new_from_iso8601(upper, NULL);
    /* This fails if the offset takes the year out of four digits. */
    g_autoptr(GDateTime) time = local ? g_date_time_to_utc(local) : NULL;
    if (!time)
        return error_set(error, ERROR_INVALID,
                         "must be an RFC 3339 time with an offset, such as 2026-01-31T09:00:00Z");
    *instant = g_date_time_to_unix(time) * 1000 + g_date_time_get_microsecond(time) / 1000;
    return true;
}

bool duration_parse(const char *text, int64_t *duration, GError **error)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"ms", 1}, {"s", SECOND_MS}, {"m", MINUTE_MS}, {"h", HOUR_MS}, {"d", DAY_MS}};
    const int64_t longest = 3650 * DAY_MS;

    char *unit = NULL;
    uint64_t count = g_ascii_strtoull(text, &unit, 10);
    for (size_t i = 0; g_ascii_isdigit(*text) && i < G_N_ELEMENTS(units); i++) {
        if (strcmp(unit, units[i].name) != 0)
            continue;
        if (count == 0 || count > (uint64_t)(longest / units[i].length))
            return error_set(error, ERROR_INVALID, "\"%s\" is not between 1ms and 3650d", text);
        *duration = (int64_t)count * units[i].length;
        return true;
    }
    return error_set(error, ERROR_INVALID,
                     "\"%s\" is not a duration: write a whole number and ms, s, m, h or d", text);
}
