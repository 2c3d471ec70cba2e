#include "cli/options.h"

#include "common/base/clock.h"
#include "common/base/text.h"

#include <inttypes.h>

#define DEFAULT_LIMIT 50

bool option_number(const struct invocation *invocation, const char *name, int64_t least,
                   int64_t most, int64_t *number, GError **error)
{
    const char *text = invocation_option(invocation, name);
    if (!text || g_ascii_string_to_signed(text, 10, least, most, number, NULL))
        return true;
    return error_set(error, ERROR_INVALID,
                     "--%s: \"%s\" is not a whole number from %" PRId64 " to %" PRId64, name, text,
                     least, most);
}

bool option_duration(const struct invocation *invocation, const char *name, int64_t *duration,
                     GError **error)
{
    const char *text = invocation_option(invocation, name);
    if (!text || duration_parse(text, duration, error))
        return true;
    g_prefix_error(error, "--%s: ", name);
    return false;
}

bool option_time(const struct invocation *invocation, const char *name, int64_t *instant,
                 GError **error)
{
    const char *text = invocation_option(invocation, name);
    int64_t ago = 0;
    if (!text || time_parse(text, instant, NULL))
        return true;
    if (!duration_parse(text, &ago, NULL))
        return error_set(error, ERROR_INVALID,
                         "--%s: \"%s\" is neither a time with an offset, such as "
                         "2026-01-31T09:00:00Z, nor how long ago, such as 90m or 2d",
                         name, text);
    *instant = clock_now() - ago;
    return true;
}

bool option_secret(const struct invocation *invocation, const char *name, char **secret,
                   GError **error)
{
    g_autofree char *file_option = g_strconcat(name, "-file", NULL);
    const char *text = invocation_option(invocation, name);
    const char *path = invocation_option(invocation, file_option);
    if (text && path)
        return error_set(error, ERROR_INVALID, "give --%s or --%s, not both", name, file_option);
    if (text)
        *secret = g_strdup(text);
    if (!path)
        return true;
    *secret = text_read_file(path, error);
    if (!*secret) {
        g_prefix_error(error, "--%s: ", file_option);
        return false;
    }
    g_strstrip(*secret);
    return true;
}

bool option_limit(const struct invocation *invocation, int64_t *limit, GError **error)
{
    *limit = invocation_option(invocation, "all") ? INT64_MAX : DEFAULT_LIMIT;
    return option_number(invocation, "limit", 1, G_MAXINT, limit, error);
}

int usage_fail(const GError *error)
{
    command_fail("%s", error->message);
    return EXIT_USAGE;
}
